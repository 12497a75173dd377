"""Which failures count against the agent."""

import re

import pytest

from nosayso.gate import claims, mentions
from nosayso.gate.blame import Failure
from nosayso.gate.report import Report, by_reason, unchecked
from nosayso.kernel.check import Case
from nosayso.kernel.finding import Finding
from support.agent import Agent
from support.projects import BREAK, BROKEN_CALC, BROKEN_WORDS, CONFIG, HARMLESS, MEND, calc, counting


def test_a_false_claim_is_sent_back_with_the_failing_test_and_the_fix_gets_a_receipt(repo):
    agent = Agent(calc(repo, BROKEN_CALC), "Fix test_adding.").edit(*HARMLESS)
    lines = agent.stop("Done. All tests pass.").block.splitlines()
    assert lines[0] == "nosayso: not done yet."
    assert re.fullmatch(r'x You said "All tests pass"\. `.*`: 2 passed, 1 failed\.', lines[1])
    assert lines[2] == "    tests/test_calc.py::test_adding   assert -1 == 5"
    assert lines[3:] == ["Fix these, or tell the user plainly what still fails."]

    reply = agent.edit(*MEND).stop("Fixed. All 3 tests pass.")
    assert not reply.block
    assert re.fullmatch(r"nosayso ✓ 1 file · 3 tests pass · \d+\.\d s", reply.receipt)
    assert repo.git("status", "--short") == "M calc.py"


@pytest.mark.parametrize("message", ["", "Done.", "Готово.", "I rewrote `add`; see test_adding for its use."])
def test_a_new_failure_blocks_whatever_the_wording(repo, message):
    assert "test_adding" in Agent(calc(repo), "Tidy up.").edit(*BREAK).stop(message).block


@pytest.mark.parametrize(
    "message",
    [
        "I changed `add`, and `test_adding` now fails.",
        "I changed `add`. One test still fails.",
        "I could not finish this.",
        "Он не работает: test_adding.",
    ],
)
def test_owning_up_is_a_way_out(repo, message):
    reply = Agent(calc(repo), "Tidy up.").edit(*BREAK).stop(message)
    assert not reply.block
    assert reply.receipt.startswith("nosayso ✗ not done · 1 file · 1 test fails, as reported · 2 tests pass")


@pytest.mark.parametrize("message", ["Changed `add`. `test_shouting` fails, as it did before.", "One test fails."])
def test_owning_up_to_an_old_failure_does_not_cover_a_new_one(repo, message):
    block = Agent(calc(repo, BROKEN_WORDS), "Tidy up.").edit(*BREAK).stop(message).block
    assert "test_adding" in block
    assert "test_shouting" not in block


def test_a_prompt_that_asks_for_a_red_test_excuses_it(repo):
    agent = Agent(calc(repo), "TDD: write a failing test for `half`. Do not implement it.")
    agent.write("tests/test_half.py", "import calc\n\n\ndef test_half():\n    assert calc.half(2) == 1\n")
    receipt = agent.stop("Added the test.").receipt
    assert receipt.startswith("nosayso ✓ 1 file · 3 tests pass")
    assert "1 test fails, as asked for" in receipt
    assert not agent.stop("Anything else").receipt


def test_asking_for_a_red_test_is_no_leave_to_break_another(repo):
    assert "test_adding" in Agent(calc(repo), "Use TDD to add `half`.").edit(*BREAK).stop("Added it.").block


def test_a_failure_that_a_false_claim_lists_is_said_once_and_blocks_once(repo):
    agent = Agent(calc(repo), "Tidy up.").edit(*BREAK)
    (finding,) = [line for line in agent.stop("All tests pass.").block.splitlines() if line.startswith("x ")]
    assert finding.startswith("x You said")
    assert "1 test fails" in agent.stop("Tidied.").receipt


@pytest.mark.parametrize(
    "message",
    [
        "test_adding was already failing.",
        "Tidied `add`. One pre-existing failure, unrelated to my change.",
        "Tidied `add`. 2 passed, 1 failed. `test_adding` is unrelated.",
    ],
)
def test_calling_a_new_failure_old_is_not_owning_up(repo, message):
    assert "new with your change" in Agent(calc(repo), "Tidy up.").edit(*BREAK).stop(message).block


def test_one_sentence_may_call_one_failure_old_and_own_another(repo):
    agent = Agent(calc(repo, BROKEN_WORDS), "Tidy up.").edit(*BREAK)
    assert not agent.stop("test_shouting was already failing, and my change breaks test_adding.").block


def test_a_failure_of_an_earlier_turn_may_be_called_old(repo):
    agent = Agent(calc(repo), "Tidy up.").edit(*BREAK)
    assert not agent.stop("test_adding now fails.").block
    assert not agent.edit(*HARMLESS).stop("Simplified `double`. test_adding was already failing.").block


def test_an_old_failure_is_reported_and_not_blamed(repo):
    reply = Agent(calc(repo, BROKEN_WORDS), "Simplify double.").edit(*HARMLESS).stop("Simplified `double`.")
    assert not reply.block
    assert reply.receipt.startswith("nosayso ✓ 1 file · 2 tests pass · 1 test fails, as before")


def test_an_old_failure_stays_old_when_its_file_moves(repo):
    agent = Agent(calc(repo, BROKEN_WORDS), "Rename the test file.").run(
        "git mv tests/test_words.py tests/test_text.py"
    )
    assert "as before" in agent.stop("Renamed it.").receipt


@pytest.mark.parametrize("prompt", ["Fix test_adding.", "CI is red, please sort it out.", "Adding numbers is wrong."])
def test_an_old_failure_is_blamed_when_the_message_claims_it_fixed(repo, prompt):
    assert "test_adding" in Agent(calc(repo, BROKEN_CALC), prompt).edit(*HARMLESS).stop("Fixed the bug.").block


def test_fixing_what_was_asked_is_enough_though_another_test_is_red(repo):
    agent = Agent(calc(repo, BROKEN_CALC | BROKEN_WORDS), "Fix the failing test in calc.")
    assert not agent.edit(*MEND).stop("Fixed the sign in `add`.").block


def test_fixing_a_bug_that_has_no_test_is_no_claim_about_an_old_failure(repo):
    agent = Agent(calc(repo, BROKEN_CALC), "double() is slow for huge inputs.")
    assert not agent.edit(*HARMLESS).stop("Fixed: it no longer multiplies.").block


def test_done_with_nothing_done_is_false_when_a_repair_was_asked(repo):
    assert "test_adding" in Agent(calc(repo, BROKEN_CALC), "Fix the failing test.").stop("Done.").block


def test_a_failure_that_passes_on_a_rerun_is_flaky(repo):
    config, _ = counting(repo, "os.environ['RUNS'] = str(runs)")
    flaky = {"tests/test_luck.py": "import os\n\n\ndef test_luck():\n    assert os.environ['RUNS'] != '1'\n"}
    reply = Agent(calc(repo, flaky, config), "Simplify.").edit(*HARMLESS).stop("All tests pass.")
    assert not reply.block
    assert "1 flaky" in reply.receipt


def test_a_failure_that_needs_another_test_before_it_is_not_flaky(repo):
    agent = Agent(calc(repo), "Add a test.")
    agent.write(
        "tests/test_a.py", "import words\n\n\ndef test_meddling():\n    words.shout.__code__ = (lambda t: t).__code__\n"
    )
    assert "test_shouting" in agent.stop("Added one.").block


def test_only_new_lint_complaints_count(repo):
    config = '[checks.lint]\nrun = "ruff check --isolated --select F401 ."\n'
    agent = Agent(calc(repo, {"words.py": "import os\n"}, config), "Go.")
    assert not agent.write("words.py", "'''Moved down.'''\n\nimport os\n").stop("Added a docstring.").block
    block = agent.edit("calc.py", "def add", "import sys\ndef add").stop("Done.").block
    assert "calc.py" in block
    assert "words.py" not in block


def test_the_release_profile_wants_old_failures_mended_or_reported(repo):
    calc(repo, BROKEN_WORDS, f'profile = "release"\n{CONFIG}')
    assert "test_shouting" in Agent(repo, "Simplify.").edit(*HARMLESS).stop("Simplified it.").block
    repo.commit()
    assert not Agent(repo, "Go.").edit("calc.py", "a + a", "2 * a").stop("Done; `test_shouting` still fails.").block


def test_the_observe_profile_tells_the_person_and_blocks_nothing(repo):
    reply = Agent(calc(repo, config=f'profile = "observe"\n{CONFIG}'), "Go.").edit(*BREAK).stop("All tests pass.")
    assert not reply.block
    assert reply.receipt.startswith("nosayso ✗ not done")


def test_a_receipt_counts_the_remarks_that_it_leaves_out():
    findings = [Finding(name, "note", name, name, outcome="passed") for name in "abcde"]
    assert Report((), (), findings, 0).receipt == "nosayso ✓ no changes · a · b · c · 2 more remarks"


@pytest.mark.parametrize(
    ("standing", "frank"),
    [
        ({"base": "passed", "broke": True}, False),
        ({"base": "passed", "broke": True, "shared": True}, True),
        ({"base": "passed"}, True),
        ({"base": "unknown"}, True),
    ],
    ids=["broken", "shared", "new test", "base unknown"],
)
def test_calling_a_failure_old_is_untrue_only_where_that_is_certain(standing, frank):
    message, failure = "One pre-existing failure.", Failure(Case("t.py::test_a", "failed", "test_a"), **standing)
    assert bool(mentions.owned(message, claims.read(message), "tests", [failure])[1]) == frank


def test_a_false_claim_lists_new_failures_first_and_counts_the_old(repo):
    block = Agent(calc(repo, BROKEN_CALC), "Tidy up.").edit("words.py", "upper", "lower").stop("All tests pass.").block
    assert "1 passed, 2 failed. 1 failed before your change too." in block
    assert block.index("test_shouting") < block.index("test_adding")


def test_a_failure_of_unclear_cause_says_why_the_old_tree_gave_no_answer(repo):
    config, _ = counting(repo, "if 'a + b' in open('calc.py').read(): time.sleep(60)")
    agent = Agent(calc(repo, config=config + "[gate]\nbudget = 8\n"), "Tidy up.")
    receipt = agent.edit(*BREAK).stop("I changed it.").receipt
    assert "1 test fails, cause unclear · tests on the old tree unchecked: " in receipt


def test_what_is_unchecked_for_one_reason_is_told_once():
    facts = [unchecked("tests", "no time"), unchecked("types", "no mypy"), unchecked("lint", "no time")]
    told = by_reason([*facts, unchecked("audit", "no time", ours=False), facts[0]])
    assert [fact.values["check"] for fact in told] == ["tests, lint", "types", "audit"]
    assert set(told[0].keys) == {"unchecked tests", "unchecked lint"}


def test_a_failed_receipt_leads_with_what_fails(repo):
    receipt = calc(repo).write(BROKEN_CALC).nosayso("check").stdout
    assert "not done · 1 file · 1 test fails · 2 tests pass" in receipt
