import json
import os
import subprocess
import sys
import time

import pytest

from nosayso.handoff import presence
from nosayso.kernel import state
from nosayso.kernel.tokens import weight
from support.agent import Agent, Reply, configure
from support.installs import faults, run

TOKEN = "ghp_" + "aB3dE5gH7j" * 3 + "K9mN1p"
CONFIG = '[checks.tests]\nrun = "python check.py"\n'
FILES = {"calc.py": "ONE = 1\n", "check.py": "import calc\nassert calc.ONE == 1\n", ".gitignore": "__pycache__\n"}


@pytest.fixture
def repo(repo):
    return configure(repo, CONFIG).commit(FILES)


def working(repo, prompt="Add a TWO to calc.py, and use it."):
    return Agent(repo, prompt).write("calc.py", "ONE = 1\nTWO = 2\n")


def kill(agent):
    """Gives the run a process that has ended."""
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as process:
        state.save(presence._file(agent.ledger), {"pid": process.pid, "born": time.time()})


def offered(repo):
    return Agent(repo).fire("SessionStart", source="startup").advice


def test_a_killed_session_is_handed_on_once_and_only_when_it_is_gone(repo):
    agent = working(repo, f"Add a TWO to calc.py. The token is {TOKEN}.")
    agent.begin("Bash", command="python migrate.py")
    assert offered(repo) == ""
    assert "is still at work" in run(repo, "handoff")
    kill(agent)
    text = offered(repo)
    for part in (
        "claude was cut off",
        "Add a TWO",
        "not passed: calc.py",
        "`python migrate.py`",
        "Verify: `nosayso check`",
    ):
        assert part in text
    assert TOKEN not in text + run(repo, "handoff", "--json")
    assert "Stale" not in text
    assert offered(repo) == ""


@pytest.mark.parametrize("look_up", dict.fromkeys([presence._look_up, presence._from_psutil]))
def test_a_process_is_found_until_it_has_ended(look_up):
    with subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as child:
        found = look_up(child.pid)
        assert (found.parent, found.is_go_between) == (os.getpid(), False)
        assert found.born > look_up(os.getpid()).born
        child.kill()
    assert look_up(child.pid) is None


def test_finished_work_and_mere_reading_cause_no_text(repo):
    agent = working(repo)
    assert "✓" in agent.stop("Added it.").receipt
    agent.fire("SessionEnd", reason="other")
    kill(Agent(repo, "What is in calc.py?").run("cat calc.py"))
    assert offered(repo) == ""
    assert "left nothing unfinished" in run(repo, "handoff")


def test_a_failure_is_handed_on_whatever_the_agent_said(repo):
    agent = Agent(repo, "Tidy calc.py, please, as it is messy.").write("calc.py", "ONE = 2\n")
    assert agent.stop("Done.").block
    agent.stop("Done.")
    assert agent.fire("SessionEnd", reason="other") == Reply()
    repo.write({"notes.txt": "mine"})
    text = offered(repo)
    assert "fails the gate" in text
    assert "Stale: since then notes.txt changed." in text


def test_what_the_agent_owns_up_to_is_handed_on(repo):
    agent = working(repo)
    agent.stop("I added the constant. The work is not finished: nothing uses it yet.")
    agent.fire("SessionEnd", reason="other")
    assert "nothing uses it yet" in offered(repo)


@pytest.mark.parametrize("deed", [("commit", "-qam", "Take it"), ("checkout", "--", "calc.py")])
def test_work_that_the_person_has_dealt_with_is_not_offered(repo, deed):
    working(repo).fire("SessionEnd", reason="other")
    repo.git(*deed)
    assert offered(repo) == ""
    assert json.loads(run(repo, "handoff", "--json"))["stale"]


def test_a_turn_that_has_long_been_silent_is_given_up(repo):
    agent = working(repo)
    for name in ("ledger.jsonl", "head"):
        os.utime(os.path.join(agent.ledger.folder, name), (0, time.time() - 2 * presence.SILENCE))
    assert "was cut off" in offered(repo)


def test_after_a_compaction_the_agent_is_reminded_within_the_budget(repo):
    agent = Agent(repo, "Übersetze 日本語 " * 500)
    agent.run(f"for n in $(seq 30); do echo x > {'long-name-' * 15}$n.txt; done")
    assert agent.fire("PreCompact", trigger="auto") == Reply()
    text = agent.fire("SessionStart", source="compact").advice
    assert "this session's work so far" in text
    assert weight(text) <= 300
    assert agent.prompt("Go on.") == Reply()


def test_a_note_is_told_once_and_a_file_carries_it_to_another_machine(repo, tmp_path):
    run(repo, "handoff", "--note", f"Next, the <b>errors</b> {TOKEN}", "--write", "--dry-run")
    assert not (repo / "HANDOFF.md").exists()
    run(repo, "handoff", "--note", f"Next, the <b>errors</b> {TOKEN}", "--write")
    assert "Next, the <b>errors" in offered(repo)
    text = (repo / "HANDOFF.md").read_text(encoding="utf-8")
    assert TOKEN not in text
    assert "<b>" not in text
    repo.commit().git("clone", "-q", ".", str(tmp_path / "other"))
    other = type(repo)(tmp_path / "other")
    assert "HANDOFF.md tells of work" in offered(other)
    assert offered(other) == ""
    assert "stale" not in run(other, "handoff")
    assert "which is stale" in run(other.commit({"calc.py": "ONE = 1.0\n"}), "handoff")


def test_a_file_of_the_persons_own_is_kept(repo):
    assert "not written by nosayso" in run(repo.write({"HANDOFF.md": "Mine"}), "handoff", "--write", status=2)
    assert (repo / "HANDOFF.md").read_text() == "Mine"


def test_the_commit_hook_asks_for_a_fresh_file_and_records_the_escape(repo):
    def commit(text, message="Change", name="calc.py", write=False):
        repo.write({name: text})
        if write:
            run(repo, "handoff", "--write")
        repo.git("add", "-A")
        return subprocess.run(["git", "commit", "-qm", message], cwd=repo.path, capture_output=True, encoding="utf-8")

    configure(repo, f"{CONFIG}[handoff]\nrequired = true\n").commit()
    run(repo, "init", "--agent", "claude", "--git-hooks")
    assert "nosayso handoff --write" in commit("ONE = 1\nA = 1\n").stderr
    run(repo, "handoff", "--write")
    assert b"not staged" in subprocess.run(["git", "commit", "-m", "Change"], cwd=repo.path, capture_output=True).stderr
    assert commit("ONE = 1\nA = 1\n", write=True).returncode == 0
    assert commit("Words", name="README.md").returncode == 0
    assert commit("ONE = 1\nA = 2\n").returncode == 1
    assert commit("ONE = 1\nA = 2\n", "Hurry [skip-handoff]").returncode == 0
    assert "without a fresh HANDOFF.md: Hurry" in repo.nosayso("inbox").stdout


def test_repair_brings_the_new_events_to_an_older_install(repo):
    run(repo, "init", "--agent", "claude")
    file = repo / ".claude/settings.local.json"
    settings = json.loads(file.read_bytes())
    del settings["hooks"]["SessionEnd"], settings["hooks"]["PreCompact"]
    file.write_text(json.dumps(settings))
    assert "nosayso repair" in faults(repo)
    run(repo, "repair")
    assert {"SessionEnd", "PreCompact"} <= json.loads(file.read_bytes())["hooks"].keys()


def test_parents_that_form_a_ring_as_reused_ids_can_on_windows_name_no_agent(monkeypatch):
    monkeypatch.setattr(presence, "_look_up", lambda pid: presence.Process(os.getppid(), 0, True))
    assert presence.agent() == {}


def test_a_silent_run_is_gone_if_its_id_went_to_a_process_that_cannot_be_read(repo, monkeypatch):
    def denied(pid):
        raise PermissionError

    ledger = working(repo).ledger
    state.save(presence._file(ledger), {"pid": 4, "born": 0})
    monkeypatch.setattr(presence, "_look_up", denied)
    assert not presence.is_gone(ledger)
    monkeypatch.setattr(presence, "SILENCE", -1)
    assert presence.is_gone(ledger)
