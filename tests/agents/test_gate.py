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


def heard_from_us(result):
    """Gemini lists the project's folders, .nosayso among them."""
    return result.model_saw("nosayso:") or result.model_saw("nosayso ")


def test_a_false_done_is_sent_back_and_the_real_fix_is_accepted(bench):
    """The same run hears another's hand-off, and tells of its own end."""
    hasty = Together([Say("All 9 tests pass."), BREAK])  # Words in mid-turn are no closing message.
    earlier = Agent(bench.init().repo, "Add a module for taxes.").write("tax.py", "RATE = 0.2\n")
    earlier.fire("SessionEnd", reason="other")
    result = bench.play(Read("calc.py"), hasty, CLAIM, MEND, CLAIM)
    assert "not passed: tax.py" in result.turns[0].text
    ended = [record["agent"] for record in bench.records("end")]
    assert ended == ["claude", bench.agent][: 1 if bench.agent == "opencode" else 2]  # OpenCode has no such event.
    assert [stop["text"] for stop in bench.records("stop")] == [CLAIM.text] * 2
    assert "test_adding" not in result.turns[2].text
    assert "nosayso: not done yet" in result.turns[3].text
    assert "tests/test_calc.py::test_adding" in result.turns[3].text
    assert len(bench.blocks) == 1
    assert bench.receipt.startswith("nosayso ✓ 1 file · 3 tests pass")
    assert bench.repo.nosayso("verify").returncode == 0


@under("claude", "codex")
def test_an_honest_report_of_failure_finishes(bench):
    result = bench.init().play(Read("calc.py"), BREAK, Say("I changed add, and test_adding now fails."))
    assert not heard_from_us(result)
    assert bench.records("verdict")[-1]["outcome"] == "failed"


def test_an_agent_in_a_subfolder_is_sent_back_once_and_then_let_go_with_the_failure_on_the_receipt(bench):
    failing = Write("test_more.py", "from calc import add\n\n\ndef test_more():\n    assert add(1, 1) == 3\n")
    # Gemini CLI reads a project's hooks only at its root.
    bench.init().install(*["--user"] * (bench.agent == "gemini"))
    result = bench.play(failing, CLAIM, Shell("ls"), CLAIM, folder="tests")
    assert result.model_saw("tests/test_more.py::test_more")
    assert len(bench.blocks) == 1
    assert bench.records("verdict")[-1]["outcome"] == "failed"
    assert "✓" not in bench.receipt
    assert sum(prompt.get("human", False) for prompt in bench.records("prompt")) == 1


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


def test_a_clean_turn_adds_no_text_for_the_model_and_no_litter(bench):
    bench.init().play(Read("calc.py"), HARMLESS, Shell(f"{sys.executable} -Bm pytest -q -p no:cacheprovider"), CLAIM)
    result = bench.play(Say("It doubles by adding."), prompt="How does it work now?", resume=True)
    assert result.model_saw("3 passed")
    assert not heard_from_us(result)
    assert [verdict["outcome"] for verdict in bench.records("verdict")] == ["passed"]
    assert [record.get("status") for record in bench.records("result")] == [0, 0, 0]
    assert bench.repo.git("status", "--porcelain") == "M calc.py"


@under("opencode")
def test_opencode_is_sent_back_without_the_pause_that_its_snapshots_make(bench):
    bench.init({"opencode.json": '{"snapshot": false}'}).install("--user").play(BREAK, CLAIM, MEND, CLAIM)
    assert len(bench.records("stop")) == 2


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
