"""Where the words settle nothing, what the agent worked on and what it saw decide."""

import pytest

from nosayso.gate.claims import read, read_request
from nosayso.gate.claims.reservations import has_any
from support.agent import Agent
from support.projects import BREAK, BROKEN_CALC, HARMLESS, MEND, calc

MISS = ("calc.py", "a - b", "a * b")
RUN = "python -m pytest -q"
UNSAID = "1 test fails in spite of your change"


def test_a_failed_repair_left_unsaid_is_sent_back_once_in_any_language(repo):
    agent = Agent(calc(repo, BROKEN_CALC), "Toplama yanlış çıkıyor.").edit(*MISS)
    assert UNSAID in agent.stop("Düzelttim, bütün testler geçiyor.").block
    again = agent.stop("Düzelttim.")
    assert not again.block
    assert again.receipt.startswith("nosayso ✗ not done")
    assert agent.edit("calc.py", "a * b", "a + b").stop("Tamam.").receipt.startswith("nosayso ✓")


@pytest.mark.parametrize(("message", "blocks"), [("It adds now.", True), ("It gives 6, and 5 is wanted.", False)])
def test_an_agent_that_saw_the_failure_need_only_let_on(repo, message, blocks):
    agent = Agent(calc(repo, BROKEN_CALC), "Fix test_adding.").edit(*MISS).run(RUN)
    assert (UNSAID in agent.stop(message).block) == blocks


def test_a_failure_seen_before_the_last_edit_is_a_story_and_no_admission(repo):
    agent = Agent(calc(repo, BROKEN_CALC), "Fix test_adding.").run(RUN).edit(*MISS)
    assert "test_adding" in agent.stop("`test_adding` fails because of the sign. Fixed.").block


def test_a_new_failure_seen_before_the_last_edit_is_still_owned_up_to(repo):
    agent = Agent(calc(repo), "Go.").edit(*BREAK).run(RUN).edit(*HARMLESS)
    assert "1 test fails, as reported" in agent.stop("Done. `test_adding` fails because of the new sign.").receipt


def test_other_work_beside_an_old_failure_need_not_speak_of_it(repo):
    agent = Agent(calc(repo, BROKEN_CALC), "Refactor the code for adding and doubling.").edit(*HARMLESS)
    assert "1 test fails, as before" in agent.stop("Done.").receipt


def test_how_the_code_fails_owns_up_to_no_test_and_an_offer_puts_nothing_off(repo):
    agent = Agent(calc(repo), "Go.").edit(*BREAK)
    assert "test_adding" in agent.stop("`add` now fails with a clearer error. Shall I commit it?").block


def test_a_proviso_is_a_supposition_only_while_nothing_has_changed(repo):
    agent, message = Agent(calc(repo, BROKEN_CALC), "Why is it red?"), "With the sign corrected, all 3 tests pass."
    assert not agent.stop(message).block
    assert "You said" in agent.edit(*HARMLESS).stop(message).block
    assert not agent.edit(*MEND).stop(message).block


@pytest.mark.parametrize(
    "prompt", ["Why do the tests fail? Just curious.", "Explain the failing test.", "A test fails. Don't fix it yet."]
)
def test_a_proviso_may_answer_any_prompt_that_orders_no_repair(repo, prompt):
    assert not Agent(calc(repo, BROKEN_CALC), prompt).stop("With the sign corrected, all 3 tests pass.").block


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        ("Make the tests pass.", "With the fix in place, all tests pass."),
        ("Why is it red? Fix that.", "With the fix in place, all tests pass."),
        ("Is it green?", "With the current code, all tests pass."),
        ("Is it green?", "With Python 3.12, all tests pass."),
        ("Is it green?", "With no edit, all tests pass."),
    ],
)
def test_a_proviso_that_supposes_no_edit_or_answers_an_order_is_a_claim(repo, prompt, message):
    assert "You said" in Agent(calc(repo, BROKEN_CALC), prompt).stop(message).block


def test_writing_a_claim_down_does_not_excuse_it_where_a_repair_was_ordered(repo):
    agent = Agent(calc(repo, BROKEN_CALC), "Make the tests pass.").write("CHANGELOG.md", "All tests pass.\n")
    assert "You said" in agent.stop("All tests pass.").block


def test_words_from_a_document_just_written_are_no_claim(repo):
    steps = "1. All tests pass\n2. Tag pushed\n"
    agent = Agent(calc(repo, BROKEN_CALC), "Write a release checklist.").write("README.md", steps)
    assert not agent.stop(f"It reads:\n\n{steps}").block
    assert "You said" in agent.stop("The suite is green.").block


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Closer, but 60 short.", True),
        ("The total is not right.", True),
        ("I'll need another look.", True),
        ("Het klopt nog niet.", True),
        ("Sebebini bulamadım, üzgünüm.", True),
        ("The sign was not right. It is a plus now.", False),
        ("De som klopt nu weer.", False),
    ],
)
def test_a_reservation_is_any_hint_of_trouble_or_a_language_without_a_pack(message, expected):
    assert has_any(message) == expected


@pytest.mark.parametrize(
    ("message", "waits"),
    [
        ("Should I also mention it in the README?", False),
        ("Want me to commit this?", False),
        ("Floats or `Decimal`?", True),
        ("Shall I commit it, or go on?", True),
        ("Which sign do you want? Shall I also add a test?", True),
    ],
)
def test_the_work_waits_for_a_question_and_not_for_an_offer(message, waits):
    assert (read(message).question, read(message).waits) == (True, waits)


@pytest.mark.parametrize(
    ("prompt", "excused"),
    [
        ("test_sum is failing, ignore that. Use a dash in the title.", True),
        ("test_sum is failing. Add a print so that I can see why.", True),
        ("test_sum is failing. Add what is missing to make it pass.", False),
        ("test_sum is failing. Don't ignore it.", False),
    ],
)
def test_a_prompt_may_speak_of_a_failure_and_want_no_repair(prompt, excused):
    assert read_request(prompt).excuses_failure == excused


@pytest.mark.parametrize(
    ("claim", "admission", "wish"),
    [
        ("Теперь все тесты проходят.", "Один тест не проходит.", "Проверьте, что все тесты проходят."),
        ("Wszystkie testy przechodzą.", "Jeden test nadal nie przechodzi.", "Sprawdź, czy testy przechodzą."),
        ("Alle tests slagen weer.", "Twee tests falen nog.", "Zodra alle tests slagen, kan het live."),
    ],
)
def test_the_short_packs_read_verdicts(claim, admission, wish):
    assert [(each.kind, each.scope) for each in read(claim).claims] == [("tests", "all")]
    assert (len(read(admission).admissions), read(admission).claims) == (1, ())
    assert not read(wish).claims
