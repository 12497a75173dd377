"""What carries from one stop to the next, and why no agent is trapped."""

import os
import subprocess
import sys

import pytest

from nosayso.gate import pause, unmended
from nosayso.kernel import project
from support.agent import Agent, Reply, configure
from support.projects import BREAK, BROKEN_CALC, BROKEN_WORDS, CONFIG, HARMLESS, MEND, calc, counting
from support.repo import posix_only


def test_ten_stops_on_an_unchanged_tree_block_once_and_end_as_not_done(repo):
    agent = Agent(calc(repo, config='[checks.tests]\nrun = "exit 1"\n'), "Go.").edit(*HARMLESS)
    replies = [agent.stop("All tests pass.", stop_hook_active=turn > 0) for turn in range(10)]
    assert [bool(reply.block) for reply in replies] == [True] + [False] * 9
    assert all(reply.receipt.startswith("nosayso ✗ not done") for reply in replies[1:])
    assert [record["outcome"] for record in agent.ledger.records() if record["kind"] == "verdict"] == ["failed"] * 10


def test_an_agent_that_keeps_changing_and_claiming_is_released_after_three_blocks(repo):
    agent = Agent(calc(repo, config='[checks.tests]\nrun = "exit 1"\n'), "Go.")

    def attempt(number):
        return bool(agent.write("calc.py", f"x = {number}\n").stop("All tests pass.").block)

    assert [attempt(number) for number in range(5)] == [True, True, True, False, False]
    agent.prompt("Try again.")
    assert attempt(5)


def test_saying_done_twice_launders_nothing(repo):
    config, runs = counting(repo)
    agent = Agent(calc(repo, config=config), "Go.").edit(*BREAK)
    assert agent.stop("Done.").block
    before = runs()
    assert "1 test fails" in agent.stop("Done.").receipt
    agent.prompt("What is two and two?")
    assert agent.stop("Four.").receipt.startswith("nosayso ✗ not done")
    assert runs() == before

    reply = agent.write("extra.py", "x = 1\n").stop("Added it.")
    assert not reply.block
    assert reply.receipt.startswith("nosayso ✗ not done · 2 files")
    assert agent.edit(*MEND).stop("Mended.").receipt.startswith("nosayso ✓ 1 file")


def test_taking_the_change_back_closes_the_finding(repo):
    agent = Agent(calc(repo), "Go.").edit(*BREAK)
    assert agent.stop("Done.").block
    assert agent.edit(*MEND).stop("I took it back.") == Reply()
    assert agent.stop("Anything else?") == Reply()
    assert not unmended.of(project.find(repo.root))


@posix_only
@pytest.mark.parametrize("ending", ["mended", "waived"])
def test_what_a_session_broke_stays_on_the_next_ones_receipts_and_blocks_no_more(repo, ending):
    assert Agent(calc(repo), "Go.").edit(*BREAK).stop("Done.").block
    later = Agent(repo.commit(), "Add a constant.")
    reply = later.write("one.py", "x = 1\n").stop("Added it.")
    assert not reply.block
    assert reply.receipt.startswith("nosayso ✗ not done · 1 file · 1 test fails, left by another session · 2 tests")
    if ending == "mended":
        assert later.edit(*MEND).stop("Done.").receipt.startswith("nosayso ✓ 1 file · 3 tests pass")
        assert not unmended.of(project.find(repo.root))
        return
    assert "needs a terminal" in repo.nosayso("allow", "--failures").stderr
    leader, follower = os.openpty()
    assert "test_adding" in repo.nosayso("allow", "--failures", "--reason", "later", stdin=follower).stdout
    os.close(leader)
    os.close(follower)
    assert "(unmended-failure) later" in repo.nosayso("log", "person").stdout
    receipt = later.write("two.py", "x = 2\n").stop("Added it.").receipt
    assert receipt.startswith("nosayso ✓ 1 file · 2 tests pass · 1 test fails, as before")


def test_a_stop_that_passes_moves_the_base(repo):
    agent = Agent(calc(repo), "Go.").edit(*HARMLESS)
    assert agent.stop("Done.").receipt.startswith("nosayso ✓ 1 file")
    agent.prompt("More.")
    assert agent.write("extra.py", "x = 1\n").stop("Done.").receipt.startswith("nosayso ✓ 1 file")


def test_interrupted_work_carries_forward(repo):
    agent = Agent(calc(repo), "Go.").edit(*BREAK)
    agent.prompt("Stop that, and tell me the time.")
    agent.fire("SessionStart", source="compact")
    assert "test_adding" in agent.stop("It is noon.").block


def test_work_is_judged_by_the_policy_that_it_began_under(repo):
    agent = Agent(calc(repo), "Go.").edit(*BREAK)
    agent.begin("Bash", command="make setup")  # What a program writes, the guard cannot foresee.
    repo.write({".nosayso/config.toml": 'profile = "observe"'})
    agent.end()
    agent.prompt("Carry on with what you were doing.")
    assert "test_adding" in agent.stop("Done.").block
    assert ".nosayso/config.toml changed" in agent.stop("Done.").receipt


def test_the_person_changes_the_policy_under_open_work_by_running_init(repo):
    agent = Agent(calc(repo, config='[checks.tests]\nrun = "no-such-runner"\n'), "Go.").edit(*HARMLESS)
    assert agent.stop("Done.").receipt.startswith("nosayso ?")
    configure(repo, CONFIG)
    agent.prompt("I have mended the config, so carry on.")
    assert "3 tests pass" in agent.stop("All tests pass.").receipt


def test_nothing_runs_without_a_reason(repo):
    config, runs = counting(repo)
    agent = Agent(calc(repo, BROKEN_WORDS, config), "Fix the typo in the README.")
    assert agent.edit("README.md", "Calc", "Calculator").stop("Fixed the typo.") == Reply(receipt="nosayso ✓ 1 file")
    for number in range(20):
        assert agent.prompt(f"What does line {number} do?") == Reply()
        assert agent.stop("It adds two numbers.") == Reply()
    assert runs() == 0


def test_a_question_or_background_work_puts_the_judgement_off(repo):
    config, runs = counting(repo)
    agent = Agent(calc(repo, config=config), "Go.").edit(*BREAK)
    assert agent.stop("Which sign do you want?") == Reply(receipt="nosayso ? unchecked: the turn ends on a question")
    task = {"id": "a1", "type": "subagent", "status": "running", "description": "Review"}
    assert "background work" in agent.stop("Waiting for the review.", background_tasks=[task]).receipt
    assert runs() == 0
    assert "test_adding" in agent.stop("Done.").block


def test_nothing_runs_while_a_merge_is_under_way_and_what_it_brings_is_not_blamed(repo):
    config, runs = counting(repo)
    calc(repo, config=config).git("switch", "-qc", "side")
    repo.commit(BROKEN_WORDS | {"README.md": "theirs\n"}).git("switch", "-q", "main")
    agent = Agent(repo.commit({"README.md": "ours\n"}), "Merge side.").run("git merge side")
    assert "a merge or a rebase is under way" in agent.stop("There is a conflict.").receipt
    assert runs() == 0
    assert not agent.write("README.md", "both\n").run("git commit -qam Merge").stop("Merged and committed.").block


def test_a_pause_is_on_the_record_and_forgives_nothing(repo):
    agent, here = Agent(calc(repo), "Go."), project.find(repo.root)
    pause.pause(here, 600, "upgrading")
    reply = agent.edit(*BREAK).stop("All tests pass.")
    assert not reply.block
    assert reply.receipt.startswith("nosayso ? unchecked: paused until")
    assert "for 10 minutes: upgrading" in repo.nosayso("log", "person").stdout
    assert repo.nosayso("pause", "--end").returncode == 0
    assert "test_adding" in agent.stop("Done.").block


@posix_only
def test_pausing_needs_a_terminal(repo):
    refused = calc(repo).nosayso("pause", "10m")
    assert (refused.returncode, "needs a terminal" in refused.stderr) == (2, True)
    leader, follower = os.openpty()
    assert "paused until" in repo.nosayso("pause", "10m", stdin=follower).stdout
    assert "cannot pause for '3d'" in repo.nosayso("pause", "3d", stdin=follower).stderr
    os.close(leader)
    os.close(follower)


def test_check_judges_the_tree_against_a_base_without_an_agent(repo):
    assert calc(repo).nosayso("check").stdout == "nosayso ✓ no changes\n"
    done = repo.write(BROKEN_CALC).nosayso("check", folder="tests")
    assert done.returncode == 1
    assert done.stdout.startswith(f"In {repo.root}:\nx ")
    assert "test_adding" in done.stdout
    assert repo.commit().nosayso("check").returncode == 0
    assert repo.nosayso("check", "--base", "HEAD^").returncode == 1
    assert repo.nosayso("check", "--base", "HEAD^", "--message", "test_adding still fails.").returncode == 0
    assert repo.nosayso("check", "--message", "-", stdin=None, input="All tests pass.").returncode == 1
    repo.write({"../said.txt": "All tests pass.".encode("utf-16")})  # As PowerShell's `>` saves it.
    assert repo.nosayso("check", "--message-file", "../said.txt").returncode == 1
    assert repo.nosayso("check", "--base", "nowhere").returncode == 2


def test_check_does_not_blame_a_branch_for_what_its_base_has_gained(repo):
    calc(repo, BROKEN_WORDS).git("branch", "work")
    repo.commit({"words.py": "def shout(text):\n    return text.upper()\n"}).git("switch", "-q", "work")
    assert repo.commit({"extra.py": "x = 1\n"}).nosayso("check", "--base", "main").returncode == 0


def test_check_with_no_run_runs_nothing_and_needs_no_init(repo):
    assert repo.commit({"a.py": ""}).write({"a.py": "x = 1\n"}).nosayso("check").returncode == 2
    assert repo.nosayso("check", "--no-run").returncode == 0
    config, runs = counting(repo)
    done = (
        calc(repo, config=config).write(BROKEN_CALC).nosayso("check", "--no-run", "--json", "--message", "Tests pass.")
    )
    assert (done.returncode, runs()) == (0, 0)
    assert '"outcome": "unchecked"' in done.stdout


def test_check_works_where_the_state_folder_cannot_be_written(repo, tmp_path):
    calc(repo).write(BROKEN_CALC)
    (tmp_path / "file").touch()
    env = os.environ | {"NOSAYSO_STATE": str(tmp_path / "file" / "state")}
    done = subprocess.run([sys.executable, "-m", "nosayso", "check"], cwd=repo.path, env=env, capture_output=True)
    assert (done.returncode, b"new with your change" in done.stdout) == (1, True)
