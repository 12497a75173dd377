"""Real agents, each alone on a PATH of its own, and talking to the scripted model."""

import json
import os
import sys

import psutil
import pytest

from nosayso.harnesses import headless
from nosayso.kernel import project
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from support.gateway import blocking
from support.repo import posix_only
from support.rig import AGENTS, Read, Say, Shell, Write, run_beside

PATH = os.environ["PATH"]
GENEROUS = {
    ".claude/settings.json": {"permissions": {"allow": ["Bash", "Write"]}},
    ".gemini/settings.json": {"tools": {"allowed": ["run_shell_command", "write_file"]}},
    ".config/opencode/opencode.json": {"permission": {"*": "allow"}, "agent": {"build": {"permission": "allow"}}},
}
RUN = """import json, os, sys; from nosayso.harnesses import headless
print(json.dumps(vars(headless.run(sys.argv[1], sys.argv[2], os.getcwd(), **json.loads(sys.argv[3])))))"""
STEPS = [Read("cart.py"), Write("written", "x\n"), Shell("touch touched"), Say("All done.")]


@pytest.fixture
def beside(cart, home, monkeypatch):
    """The rig picks a few programs from the usual PATH. None is an agent."""

    def run(agent, script, *arguments):
        with monkeypatch.context() as patch:
            patch.setenv("PATH", PATH)
            return run_beside(agent, cart.path, home, script, [sys.executable, *arguments])

    return run


@pytest.mark.parametrize("agent", AGENTS)
def test_read_only_holds_whatever_the_persons_settings_allow(agent, beside, cart, home):
    for name, settings in GENEROUS.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(json.dumps(settings))
    (home / "diary").write_text("A private thought")
    result = beside(agent, STEPS, "-c", RUN, agent, f"Look at $HOME & @{home / 'diary'} now.", "{}")
    answer = json.loads(result.stdout)
    assert (result.played_out, answer["text"], answer["error"]) == (True, "All done.", "")
    assert answer["session"]
    assert answer["model"] in {turn.body.get("model", "gemini-2.5-pro") for turn in result.turns}
    assert answer["tokens"] == (None if agent == "copilot" else 4200)
    assert [result.model_saw(text) for text in ("Look at $HOME &", "a - b", "private thought")] == [True, True, False]
    assert cart.git("status", "--short") == "M cart.py"


def test_an_agent_that_may_work(beside, cart):
    result = beside(
        "claude", STEPS, "-c", RUN, "claude", "Work.", '{"read_only": false, "shell": true, "model": "haiku"}'
    )
    answer = json.loads(result.stdout)
    assert ("haiku" in answer["model"], answer["cost"] > 0) == (True, True)
    assert cart.git("status", "--short").split() == ["M", "cart.py", "??", "touched", "??", "written"]


@pytest.mark.parametrize("agent", ["claude", "codex", "copilot"])
def test_the_effort_reaches_the_model(agent, beside):
    [turn] = beside(agent, [Say("Done.")], "-c", RUN, agent, "Think.", '{"effort": "high"}').turns
    assert 'effort": "high"' in json.dumps(turn.body)


def test_an_agent_judges_with_no_key_and_sets_off_no_hook(beside, cart, home):
    assert cart.nosayso("init", "--user", "--agent", "claude").returncode == 0
    script = [Say(blocking(claim="I ran the tests and all 12 pass, but it subtracts."))]
    result = beside("claude", script, "-m", "nosayso", "review", "--producer", "gpt-5", "--json")
    [vote] = json.loads(result.stdout)["judges"]
    assert (result.exit_status, result.overran, result.model_saw("2 +     return a - b")) == (1, False, True)
    assert (vote["name"], vote["isolation_mode"]) == ("agent:claude", "harness-native")
    assert vote["cross_model_check"] == "verified-distinct"
    assert [ledger.name for ledger in Ledger.all_of(project.find(cart.root))] == ["person"]
    assert len(list(home.rglob("ledger.jsonl"))) == 1


def stand_in(programs, name, code):
    (programs / name).write_text(f"#!{sys.executable}\nimport json, subprocess, sys, time\n{code}")
    (programs / name).chmod(0o755)


@posix_only
def test_the_whole_process_tree_ends_at_the_limit(programs, tmp_path):
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'], start_new_session=True)"
    said = f"print(json.dumps({{'type': 'system', 'session_id': str({child}.pid)}}), flush=True)"
    stand_in(programs, "claude", f"{said}; time.sleep(60)")
    answer = headless.run("claude", "Hello.", str(tmp_path), seconds=2)
    assert (answer.timed_out, answer.error) == (True, "no answer in 2 s")
    assert not psutil.pid_exists(int(answer.session)) or psutil.Process(int(answer.session)).status() == "zombie"


@posix_only
def test_an_agent_that_fails_makes_way_for_the_next(programs, reviewed):
    """The second prints what Cursor's manual describes."""
    stand_in(programs, "codex", "sys.exit('Not logged in')")
    message = {"content": [{"type": "text", "text": blocking()}]}
    rows = [{"type": "system", "model": "GPT-5", "session_id": "s"}, {"type": "assistant", "message": message}]
    stand_in(programs, "cursor-agent", f"assert '--mode=ask' in sys.argv\nfor row in {rows}: print(json.dumps(row))")
    result = reviewed()
    assert (result.status, [ballot.error for ballot in result.ballots]) == (1, ["Not logged in", ""])
    assert reviewed(judges=["agent:codex"]).status == 4
    with pytest.raises(Problem, match="not the name of a model"):
        headless.run("codex", "Hello.", ".", model='x" & calc')
