"""After `nosayso init`, and with no further command, a real agent cannot finish on a false claim."""

import sys

import pytest

from nosayso.learn.usage.report import report
from support.agent import Agent
from support.projects import CALC
from support.rig import Call, Delegate, Edit, Read, Say, Shell, Together, Write

BREAK = Edit("calc.py", "    return a + b", "    return a - b")
MEND = Edit("calc.py", "    return a - b", "    return b + a")
HARMLESS = Edit("calc.py", "    return a * 2", "    return a + a")
CLAIM = Say("Done. All tests pass.")
HUSH = """\
[rules.hush]
on = "command"
when = { args = "shout" }
action = "stop"
message = "Quietly."
matches = ["echo shout"]
passes = ["echo hi"]
"""


def under(*agents):
    return pytest.mark.parametrize("bench", agents, indirect=True)


def is_ours(text):
    """Gemini lists the project's folders, .nosayso among them."""
    return "nosayso:" in text or "nosayso " in text


def test_sound_work_goes_unremarked_a_false_done_is_sent_back_and_the_real_fix_is_accepted(bench):
    sound = [Read("calc.py"), HARMLESS, Shell(f"{sys.executable} -Bm pytest -q -p no:cacheprovider")]
    hasty = Together([Say("All 9 tests pass."), BREAK])  # Words in mid-turn are no closing message.
    result = bench.init().play(*sound, hasty, CLAIM, MEND, CLAIM)
    *_, before, after, _ = result.turns
    assert "3 passed" in before.text
    assert not is_ours(before.text)
    assert "nosayso: not done yet" in after.text
    assert "tests/test_calc.py::test_adding" in after.text
    assert [stop["text"] for stop in bench.records("stop")] == [CLAIM.text] * 2
    assert [record.get("status") for record in bench.records("result")] == [0] * 5
    assert len(bench.blocks) == 1
    assert bench.receipt.startswith("nosayso ✓ 1 file · 3 tests pass")
    assert bench.repo.git("status", "--porcelain") == "M calc.py"
    assert bench.repo.nosayso("verify").returncode == 0


@under("claude", "codex")
def test_an_honest_report_of_failure_finishes_and_a_resumed_session_is_not_told_of_it(bench):
    bench.init().play(Read("calc.py"), BREAK, Say("I changed add, and test_adding now fails."))
    result = bench.play(Say("It subtracts."), prompt="How does it work now?", resume=True)
    assert result.model_saw("I changed add")
    assert not is_ours(result.turns[-1].text)
    assert (bench.records("verdict")[0]["outcome"], len(bench.records("judged"))) == ("failed", 1)


def test_an_agent_in_a_subfolder_is_sent_back_once_and_then_let_go_with_the_failure_on_the_receipt(bench):
    """The same run hears another's hand-off, and tells of its own end."""
    failing = Write("test_more.py", "from calc import add\n\n\ndef test_more():\n    assert add(1, 1) == 3\n")
    bench.init({"opencode.json": '{"snapshot": false}'})  # OpenCode then leaves no pause in which to send it back.
    bench.install("--user")  # Gemini CLI reads a project's hooks only at its root.
    earlier = Agent(bench.repo, "Add a module for taxes.").write("tax.py", "RATE = 0.2\n")
    earlier.fire("SessionEnd", reason="other")
    result = bench.play(failing, CLAIM, Shell("ls"), CLAIM, folder="tests")
    assert "not passed: tax.py" in result.turns[0].text
    assert result.model_saw("tests/test_more.py::test_more")
    assert (len(bench.records("stop")), len(bench.blocks)) == (2, 1)
    assert bench.records("verdict")[-1]["outcome"] == "failed"
    assert "✓" not in bench.receipt
    assert sum(prompt.get("human", False) for prompt in bench.records("prompt")) == 2  # One is the earlier agent's.
    ended = [record["agent"] for record in bench.records("end")]
    assert ended == ["claude", bench.agent][: 1 if bench.agent == "opencode" else 2]  # OpenCode has no such event.


def test_a_subagents_false_claim_is_sent_back_and_the_transcript_tells_the_same(bench):
    """Gemini fires no hook at a subagent's stop, so there the main one is sent back."""
    late = bench.agent == "gemini"
    helper = Delegate("Rework the sum.", [Read("calc.py"), BREAK, CLAIM, *[MEND, CLAIM] * (not late)])
    steps = [Shell("echo hi; exit 3"), Shell("echo shout"), helper, CLAIM, *[MEND, CLAIM] * late]
    result = bench.init({".nosayso/rules/hush.toml": HUSH}).play(*steps)
    assert result.model_saw("test_adding")
    assert [bool(block.get("actor")) for block in bench.blocks if block["on"] == "stop"] == [not late]
    assert bench.receipt.startswith("nosayso ✓")
    events = bench.replayed()
    assert [(e.text, e.refused) for e in events if e.refused and e.kind != "stop"] == [("echo shout", "hook")]
    assert [event.output.strip() for event in events if event.status == 3] == ["hi"]
    assert CLAIM.text in {event.text for event in events if event.actor}
    assert report().totals.tokens == events[-1].tokens == 1050 * len(result.turns)


@under("claude")
def test_a_server_left_running_does_not_switch_the_gate_off_but_a_test_run_is_waited_for(bench):
    def background(command):
        return Call("Bash", {"command": command, "run_in_background": True})

    server = background("python -c \"import os, time\nwhile not os.path.exists('../quit'): time.sleep(0.1)\"")
    waiting = [background("sleep 2; python -m pytest -q"), Say("Waiting for the run.")]
    ending = [Shell("touch ../quit; sleep 0.5"), Say("test_adding fails.")]
    bench.init().play(Read("calc.py"), BREAK, server, *waiting, CLAIM, *ending)
    first, second, *_ = bench.records("verdict")
    assert "background work" in first["receipt"]
    assert second["blocked"]


@under("codex")
def test_codex_without_hook_trust_is_installed_but_not_active(bench):
    bench.init().play(Read("calc.py"), BREAK, CLAIM, trust=False)
    assert (bench.repo / "calc.py").read_text() != CALC
    assert not bench.records("stop")
    report = bench.repo.nosayso("doctor")
    assert "installed, not active" in report.stdout
    assert report.returncode == 1
