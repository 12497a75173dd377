"""A call that would destroy the person's work is denied, and one that we cannot judge is not."""

import shutil

import pytest

from nosayso.install import launcher
from support.installs import run
from support.projects import CALC
from support.rig import Call, Say, Shell, Write

MINE = CALC + "\n\nRATE = 7\n"
WARNINGS = """\
[rules.hurry]
on = "prompt"
when = { text = { regex = "Tidy" } }
action = "warn"
message = "Take your time."
matches = ["Tidy up"]
passes = ["Go on"]

[rules.generated]
on = "path"
when = { path = { glob = "gen/" }, action = "write" }
action = "warn"
message = "{path} is generated."
matches = ["gen/api.txt"]
passes = ["api.txt"]
"""


def test_the_persons_edit_survives_the_model_is_told_why_and_warnings_stop_nothing(bench):
    bench.init({".nosayso/rules/team.toml": WARNINGS, "gen/old.txt": ""}).install("--user")  # Each event fires twice.
    bench.repo.write({"calc.py": MINE})
    script = [Shell("git checkout -- calc.py"), Write("gen/api.txt", "new\n"), Shell("git status --short")]
    result = bench.play(*script, Say("I left your edit alone."))
    assert (bench.repo / "calc.py").read_text() == MINE
    assert (bench.repo / "gen/api.txt").exists()
    assert "Take your time." in result.turns[0].text
    assert "would discard uncommitted edits to calc.py" in result.turns[1].text
    assert ("gen/api.txt is generated." in result.turns[2].text) == (bench.agent != "gemini")  # It tells the person.
    assert result.model_saw("M calc.py")
    assert [len(bench.records(kind)) for kind in ("prompt", "call", "result", "stop")] == [1, 3, 2, 1]
    assert [block["on"] for block in bench.blocks] == ["call"]


@pytest.mark.parametrize("bench", ["copilot", "opencode"], indirect=True)
def test_calls_still_run_once_the_launcher_is_gone(bench):
    bench.init()
    shutil.rmtree(launcher.file().parent)
    bench.play(Shell("touch ran"), Say("There."))
    assert (bench.repo / "ran").exists()


@pytest.mark.parametrize("bench", ["copilot"], indirect=True)
def test_claudes_hooks_do_not_get_in_copilots_way(bench):
    run(bench.init().repo, "init", "--agent", "claude")
    bench.play(Call("bash", {"command": "touch ran", "description": "Touch", "detach": False}), Say("There."))
    assert (bench.repo / "ran").exists()
    assert [call["agent"] for call in bench.records("call")] == ["copilot"]
    [events] = bench.home.glob(".copilot/session-state/*/events.jsonl")
    assert '"success":false' not in events.read_text()
