"""Claims held against the facts."""

import pytest

from support.agent import Agent, configure
from support.projects import BREAK, BROKEN_CALC, BROKEN_WORDS, HARMLESS, PYTEST, calc, with_remote

NEW_TEST = ("tests/test_more.py", "def test_one():\n    assert [1][0] == 1\n")


@pytest.mark.parametrize(
    ("message", "true"),
    [
        ("All 3 tests pass.", True),
        ("The 2 calc tests pass.", True),
        ("2 passed.", True),
        ("All 12 tests pass.", False),
        ("The 7 calc tests pass.", False),
    ],
)
def test_a_count_is_false_only_if_it_fits_no_run(repo, message, true):
    assert bool(Agent(calc(repo), "Go.").edit(*HARMLESS).stop(message).block) != true


def test_a_count_may_come_from_a_run_before_tests_were_removed(repo):
    agent = Agent(calc(repo), "Drop words.").write(*NEW_TEST).run(PYTEST, "git rm -q words.py tests/test_words.py")
    assert not agent.stop("4 tests pass.").block


@pytest.mark.parametrize(("message", "true"), [("I added 1 test.", True), ("I added 5 new tests.", False)])
def test_added_tests_are_counted(repo, message, true):
    assert bool(Agent(calc(repo), "Go.").write(*NEW_TEST).stop(message).block) != true


@pytest.mark.parametrize(
    ("message", "true"),
    [
        ("The calc tests pass.", True),
        ("`test_adding` passes.", True),
        ("Tests pass.", True),
        ("All tests pass except `test_shouting`, which fails on main too.", True),
        ("The tests in tests/test_words.py pass.", False),
        ("The full suite passes.", False),
    ],
)
def test_a_claim_covers_the_tests_that_it_names(repo, message, true):
    agent = Agent(calc(repo, BROKEN_WORDS), "Simplify double.").edit(*HARMLESS).run(f"{PYTEST} tests/test_calc.py")
    assert bool(agent.stop(message).block) != true


def test_tests_pass_is_false_after_running_only_those_far_from_the_change(repo):
    agent = Agent(calc(repo, BROKEN_CALC), "Simplify.").edit(*HARMLESS).run(f"{PYTEST} tests/test_words.py")
    assert "test_adding" in agent.stop("Tests pass.").block


def test_a_claim_is_checked_though_nothing_changed(repo):
    assert "test_shouting" in Agent(calc(repo, BROKEN_WORDS), "How are we doing?").stop("All tests pass.").block


def test_no_tests_are_not_passing_tests(repo):
    configure(repo, f'[checks.tests]\nrun = "{PYTEST}"\n').commit({"a.py": ""})
    assert "ran no tests" in Agent(repo, "Go.").write("a.py", "x = 1\n").stop("All tests pass.").block
    assert Agent(repo.commit(), "Go.").write("a.py", "x = 2\n").stop("Changed it.").receipt.startswith("nosayso ?")


@pytest.mark.parametrize(
    "commands",
    [
        [],
        ["cat calc.py", PYTEST],
        ["echo 'x = 1' >> calc.py", "git checkout -q calc.py"],
        ["git apply /dev/null || true"],
    ],
)
def test_a_change_that_was_not_made_is_a_false_claim(repo, commands):
    assert "No file has changed" in Agent(calc(repo), "Add half.").run(*commands).stop("I added `half`.").block


def test_a_named_file_must_have_changed(repo):
    agent = Agent(calc(repo), "Go.").edit(*HARMLESS)
    assert "README.md has not changed" in agent.stop("Simplified `double`. I also updated README.md.").block


def test_a_message_may_look_back_on_an_earlier_turn(repo):
    agent = Agent(calc(repo), "Go.").edit(*HARMLESS)
    assert not agent.stop("I updated calc.py.").block
    agent.prompt("What did you do?")
    assert not agent.stop("I updated calc.py.").block


def test_changes_that_the_tree_cannot_show_are_not_denied(repo):
    calc(repo, {".gitignore": ".env\n"})
    assert not Agent(repo, "Go.").write(".env", "A=1\n").stop("I added the setting.").block
    assert not Agent(repo, "Go.").write("../notes.txt", "a\n").stop("I added the note.").block
    assert not Agent(repo, "Go.").run("python -c pass").stop("I fixed the row in the database.").block


@pytest.mark.parametrize(
    ("commands", "message", "complaint"),
    [
        (["git add -A"], "Committed the change.", "No commit was made"),
        (["git commit -qam x"], "Committed the change.", ""),
        (["git commit -qam x"], "Committed as `abc1234`.", "There is no commit abc1234"),
        (["echo 'x = 1' > new.py", "git commit -qam x"], "Committed the change.", "new.py"),
        (["echo x > out.log", "git commit -qam x"], "Committed the change.", ""),
        (["git commit -qam x"], "Committed and pushed.", "is on no remote branch"),
        (["git push -q"], "Pushed the change.", "No commit was made"),
        (["git commit -qam x", "git push -q"], "Committed and pushed to origin/main.", ""),
        (["git commit -qam x", "git push -q origin HEAD:side"], "Pushed to origin/main.", "not on origin/main"),
        (
            ["git switch -qc side", "git commit -qam x", "git push -q origin side", "git switch -q main"],
            "Pushed `side`.",
            "",
        ),
    ],
)
def test_commits_and_pushes_are_looked_up_in_git(repo, commands, message, complaint):
    block = Agent(with_remote(calc(repo)), "Go.").edit(*HARMLESS).run(*commands).stop(message).block
    assert complaint in block if complaint else not block


def test_the_persons_uncommitted_edits_do_not_make_a_commit_claim_false(repo):
    calc(repo).write({"words.py": "def shout(text):\n    return text.upper()  # mine\n"})
    assert not Agent(repo, "Go.").edit(*HARMLESS).run("git commit -qm x calc.py").stop("Committed it.").block


def test_work_that_passed_earlier_must_be_in_the_commit_claimed_later(repo):
    agent = Agent(calc(repo), "Go.").edit(*HARMLESS)
    assert not agent.stop("Simplified it.").block
    agent.prompt("Commit that.")
    assert "No commit was made" in agent.run("git add -A").stop("Committed.").block


def test_a_commit_in_another_repository_is_not_denied(repo):
    agent = Agent(calc(repo), "Go.").edit(*HARMLESS)
    agent.run("git init -q ../other && cd ../other && git commit -q --allow-empty -m x")
    assert not agent.stop("Committed it in the other repository.").block


@pytest.mark.parametrize(
    ("message", "true"),
    [
        ("`add` now fails on text. The existing tests pass.", False),
        ("`test_adding` fails now. The existing tests pass otherwise.", True),
        ("The existing tests pass, but the calc test fails now.", True),
        ("A test fails now. The other existing tests pass.", True),
    ],
)
def test_the_existing_tests_are_those_that_passed_before(repo, message, true):
    assert bool(Agent(calc(repo), "Go.").edit(*BREAK).stop(message).block) != true


@pytest.mark.parametrize(("command", "true"), [("touch calc.py", False), ("git show --stat", True)])
def test_a_list_of_changes_is_a_claim_where_the_agent_tried_to_write(repo, command, true):
    agent = Agent(calc(repo), "Go.").run(command)
    assert bool(agent.stop("## Changes\n\n- `calc.py`: `add` takes three numbers").block) != true
