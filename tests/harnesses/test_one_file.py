"""A harness takes one file, which no list names."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nosayso
from nosayso import harnesses
from nosayso.harnesses import headless, setup, transcript
from nosayso.kernel import plugins, state
from nosayso.kernel.errors import Problem
from support.projects import BREAK, calc

AGENTS = ["claude", "codex", "copilot", "cursor", "gemini", "opencode"]
PAGE = Path(__file__).parents[2] / "docs" / "architecture.md"


@pytest.fixture
def source():
    """The architecture page's own example."""
    return next(block for block in PAGE.read_text("utf-8").split("```") if "def started_in" in block)[len("python") :]


def test_a_file_in_the_folder_is_installed_and_plays_a_turn(repo, tmp_path, source):
    copy = shutil.copytree(nosayso.__path__[0], tmp_path / "site" / "nosayso")
    (copy / "harnesses" / "acme.py").write_text(source, "utf-8")
    calc(repo)
    start = f"import sys; sys.path.insert(0, {str(copy.parent)!r}); from nosayso.__main__ import main; main()"
    subprocess.run([sys.executable, "-c", start, "init", "--agent", "acme"], cwd=repo.root, check=True)
    hooks = json.loads((repo / ".acme/hooks.json").read_bytes())["hooks"]

    def fire(name, **fields):
        payload = json.dumps({"hook_event_name": name, "session_id": "one", "cwd": repo.root, **fields})
        done = subprocess.run(hooks[name][0]["argv"], input=payload, cwd=repo.root, capture_output=True, text=True)
        return json.loads(done.stdout or "{}")

    assert fire("UserPromptSubmit", prompt="Go.") == {}
    name, old, new = BREAK
    text = (repo / name).read_text().replace(old, new)
    call = {"tool_name": "save", "tool_input": {"path": name, "text": text}, "tool_use_id": "1"}
    assert fire("PreToolUse", **call) == {}
    repo.write({name: text})
    assert fire("PostToolUse", **call) == {}
    assert "test_adding" in fire("Stop", last_assistant_message="All tests pass.")["reason"]


def test_an_outside_harness_may_be_one_file_or_be_gone(tmp_path, monkeypatch, source):
    (tmp_path / "acme_harness.py").write_text(source, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    state.save(state.folder("plugins.json"), {"harnesses": {"acme": "acme_harness", "gone": "no_such_package"}})
    assert harnesses.load("acme") is plugins.imported("acme_harness")
    assert list(setup.agents()) == [*AGENTS, "acme"]
    assert list(headless.drivers()) == list(transcript.readers.__wrapped__()) == AGENTS


@pytest.mark.parametrize("name", ["dialect", "setup", "claude.setup", ""])
def test_what_the_harnesses_share_is_no_harness(name):
    assert list(harnesses.known()) == AGENTS
    with pytest.raises(Problem, match="names no agent"):
        harnesses.load(name)
