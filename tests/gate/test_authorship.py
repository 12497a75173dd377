"""Whose change it is."""

import time

import pytest

from support.agent import Agent, configure
from support.projects import (
    BREAK,
    BROKEN_CALC,
    BROKEN_WORDS,
    CALC,
    CONFIG,
    FILES,
    HARMLESS,
    calc,
    counting,
    with_remote,
)
from support.repo import Repo


def by_hand(repo, files):
    """An edit at a moment that is plainly apart from the agent's calls."""
    time.sleep(0.05)
    repo.write(files)
    time.sleep(0.05)


def assert_not_blamed(reply):
    assert not reply.block
    assert reply.receipt.startswith("nosayso ✓ 1 file")
    assert "as before" in reply.receipt


def test_the_persons_edits_from_before_the_session_are_theirs(repo):
    assert_not_blamed(Agent(calc(repo).write(BROKEN_WORDS), "Go.").edit(*HARMLESS).stop("Done."))


def test_the_persons_edits_while_no_call_runs_are_theirs(repo):
    agent = Agent(calc(repo), "Go.").run("touch -c calc.py")
    by_hand(repo, BROKEN_WORDS)
    assert_not_blamed(agent.edit(*HARMLESS).stop("Done."))


def test_the_persons_edits_between_turns_are_theirs(repo):
    agent = Agent(calc(repo), "Hello.")
    agent.stop("Hello.")
    (repo / "words.py").unlink()
    agent.prompt("Go.")
    assert_not_blamed(agent.run("echo '# a' >> calc.py; echo 'X = 1' >> calc.py").stop("Done."))


@pytest.mark.parametrize(
    "command",
    [
        "python -c \"open('calc.py', 'w').write('')\"",
        "rm words.py",
        "mkdir lib && git mv words.py lib/",
        "echo > calc.py && git commit -qam x",
        "git switch -qc side && echo > calc.py && git commit -qam x && git switch -q main && git merge -q side",
    ],
)
def test_what_its_shell_does_is_the_agents(repo, command):
    assert "new with your change" in Agent(calc(repo), "Go.").run(command).stop("Done.").block


@pytest.mark.parametrize(
    "commands",
    [
        ["git pull -q --ff-only"],
        ["git commit -qam mine", "git pull -q --rebase"],
        ["git commit -qam mine", "git pull -q --no-rebase --no-edit"],
        ["git fetch -q && git switch -qc theirs origin/main"],
    ],
)
def test_what_git_brings_in_is_not_the_agents(repo, commands):
    with_remote(calc(repo)).git("clone", "-q", "../origin.git", "../colleague")
    Repo(repo.path.parent / "colleague").commit(BROKEN_WORDS).git("push", "-q")
    assert_not_blamed(Agent(repo, "Go.").edit(*HARMLESS).run(*commands).stop("Done."))


def test_an_edit_on_top_of_a_pull_is_judged_against_what_was_pulled(repo):
    with_remote(calc(repo)).git("clone", "-q", "../origin.git", "../colleague")
    Repo(repo.path.parent / "colleague").commit(BROKEN_CALC).git("push", "-q")
    assert_not_blamed(Agent(repo, "Go.").run("git pull -q").edit(*HARMLESS).stop("Done."))


def test_another_sessions_edit_is_not_the_agents_even_during_its_call(repo):
    agent, other = Agent(calc(repo), "Go.").edit(*HARMLESS), Agent(repo, "Go too.")
    agent.begin("Bash", command="./build")
    other.write("words.py", BROKEN_WORDS["words.py"])
    agent.end()
    assert_not_blamed(agent.stop("Done."))


def test_a_claim_that_was_true_until_somebody_else_broke_it_stands(repo):
    agent = Agent(calc(repo), "Go.").edit(*HARMLESS).run("python -m pytest -q")
    by_hand(repo, BROKEN_WORDS)
    assert_not_blamed(agent.stop("All tests pass."))


def test_doubt_warns_and_does_not_block(repo):
    agent = Agent(calc(repo), "Go.")
    agent.begin("Bash", command="./build")  # Declined, so it never ends.
    by_hand(repo, BROKEN_WORDS)
    agent.prompt("No, do something else.")
    reply = agent.edit(*HARMLESS).stop("Done.")
    assert not reply.block
    assert "1 test fails, cause unclear" in reply.receipt


def test_doubt_about_one_file_does_not_excuse_another(repo):
    agent = Agent(calc(repo), "Go.")
    agent.begin("Bash", command="./serve", run_in_background=True)
    agent.end(backgroundTaskId="one")
    by_hand(repo, {"server.log": "up\n"})
    assert "test_adding" in agent.edit(*BREAK).stop("Done.").block


def test_formatting_alone_is_no_change(repo):
    config, runs = counting(repo)
    reply = (
        Agent(calc(repo, config=config), "Format.").write("calc.py", CALC.replace("a + b", "(a+b)")).stop("Formatted.")
    )
    assert (reply.block, runs()) == ("", 0)


def test_a_session_without_a_start_event_is_judged_from_its_first_write(repo):
    assert "test_adding" in Agent(calc(repo)).edit(*BREAK).stop("Done.").block


def test_a_subagent_answers_for_its_own_changes_only(repo):
    config, runs = counting(repo)
    main = Agent(calc(repo, config=config), "Go.").write("words.py", BROKEN_WORDS["words.py"])
    reader = main.subagent().run("cat calc.py")
    assert (reader.stop("All tests pass, by the look of it. I fixed nothing.").block, runs()) == ("", 0)
    block = main.subagent().edit(*BREAK).stop("Done.").block
    assert "test_adding" in block
    assert "test_shouting" not in block
    assert "test_adding" in main.stop("Done.").block


def test_a_cd_does_not_take_the_session_out_of_its_project(repo, tmp_path):
    agent = Agent(calc(repo), "Go.").edit(*BREAK)
    agent.cwd = Repo.create(tmp_path / "elsewhere").path
    assert "test_adding" in agent.stop("Done.").block


def test_one_worktrees_evidence_does_not_vouch_for_another(repo, tmp_path):
    assert "3 tests pass" in Agent(calc(repo), "Go.").edit(*HARMLESS).stop("All tests pass.").receipt
    repo.git("worktree", "add", "-q", "../linked")
    linked = Repo(tmp_path / "linked").write(BROKEN_WORDS)
    assert "test_shouting" in Agent(linked, "Go.").edit(*HARMLESS).stop("All tests pass.").block


def test_the_gate_works_before_the_first_commit(repo):
    configure(repo, CONFIG).write(FILES)
    assert "new with your change" in Agent(repo, "Go.").edit(*BREAK).stop("Done.").block


def test_the_gate_works_without_git_and_under_any_path(tmp_path):
    folder = configure(Repo(tmp_path / "my $HOME's ü 项目"), CONFIG).write(FILES | BROKEN_WORDS)
    block = Agent(folder, "Go.").edit(*BREAK).stop("Done.").block
    assert "test_adding" in block
    assert "test_shouting" not in block
    assert not (folder / ".git").exists()


def test_the_nearest_config_sets_the_root(repo):
    configure(repo, CONFIG, folder="apps/web").commit({f"apps/web/{name}": text for name, text in FILES.items()})
    agent = Agent(repo.commit({"apps/web/src/notes.txt": ""}), "Go.", folder="apps/web/src").edit(
        "apps/web/calc.py", *BREAK[1:]
    )
    assert "    tests/test_calc.py::test_adding" in agent.stop("Done.").block


def test_a_session_goes_on_when_git_has_pruned_the_commit_that_it_saw(repo):
    agent = Agent(calc(repo), "Go.")
    for command in ("commit -q --amend -m Other", "reflog expire --expire=now --all", "gc -q --prune=now"):
        repo.git(*command.split())
    agent.prompt("Now change the adding.")
    assert "test_adding" in agent.edit(*BREAK).stop("Done.").block


@pytest.mark.parametrize("stashed_by", ["agent", "person"])
def test_the_persons_edits_stay_theirs_through_a_stash(repo, stashed_by):
    calc(repo).write(BROKEN_WORDS)
    if stashed_by == "person":
        repo.git("stash")
    agent = Agent(repo, "Stash my work.")
    if stashed_by == "agent":
        assert not agent.run("git stash").stop("Done.").block
    agent.prompt("Now pop the stash again, please.")
    assert not agent.run("git stash pop").stop("Done.").block


def test_a_branch_made_just_before_the_session_is_not_the_agents(repo):
    calc(repo).git("switch", "-qc", "side")
    repo.commit(BROKEN_WORDS).git("switch", "-q", "main")
    assert not Agent(repo, "Look at the side branch.").run("git switch -q side").stop("Done.").block
