"""Whom a flow may ask for a review, and how long one holds."""

import pytest

from support.flows import NOTES, REQUIREMENT, TASKS, Hooked, flow, has, nosayso, records, refused, shop, start, task
from support.gateway import Gateway, blocking, passing

ROUTE = """[stages.execute]
like = "fix.execute"
review = "small"
[stages.tell]
instruction = "Tell."
artifact = "told.md"
sections = { Done = "what" }
"""
TOLD = {f"{NOTES}/told.md": "## Done\nThe cart now takes a tenth off the total.\n"}


@pytest.fixture
def gateway(monkeypatch):
    with Gateway() as server:
        monkeypatch.setenv("NOSAYSO_GATEWAY", server.url)
        yield server


def work(repo, config=""):
    shop(repo.write({".nosayso/flow/routes/own.toml": ROUTE}), config)
    start(repo, "--route", "own", "--check", has("cart.txt", "discount"))
    return repo.write({"cart.txt": "total discount\n"})


def last_sent(gateway):
    return gateway.asked[-1]["messages"][-1]["content"]


def planned_and_done(repo):
    """A large change, from its spec on, with its only task ready to close."""
    route = "".join(f'[stages.{name}]\nlike = "change.{name}"\n' for name in ("spec", "plan", "execute", "reflect"))
    start(shop(repo.write({".nosayso/flow/routes/own.toml": route})), "--route", "own", "--size", "large")
    flow(repo.write({f"{NOTES}/spec.md": f"## Requirements\n{REQUIREMENT}"}), "next")
    flow(repo.write({TASKS: task("Take it off", "cart.txt", "discount", "Discount")}), "next")
    return repo.write({"cart.txt": "total discount\n"})


def test_an_agent_that_a_clone_names_is_not_started(repo, monkeypatch):
    monkeypatch.setattr("nosayso.review.run.panel", lambda *_: pytest.fail("A judge was looked for."))
    told = flow(work(repo, '[review]\njudge = "agent:claude"'), "next")
    assert "review unchecked: `nosayso init` has not trusted the project's judge" in told


@pytest.mark.parametrize(("is_trusted", "asked"), [(False, "judge"), (True, "dear")])
def test_init_shows_the_projects_judge_and_trusts_it(repo, gateway, is_trusted, asked):
    gateway.offers("judge", passing()).offers("dear", passing())
    work(repo, '[review]\njudge = "dear"')
    if is_trusted:
        said = nosayso(repo, "init", "--agent", "claude").output
        assert ("ask dear to review" in said, "not installed" in said) == (True, False)
    flow(repo, "next")
    assert gateway.models_asked == [asked]


def test_work_that_changes_after_its_review_is_reviewed_again(repo, gateway):
    gateway.offers("judge", passing(), blocking(file="cart.txt", line=1, evidence="total"), passing())
    flow(work(repo), "next")
    assert "It subtracts." in refused(repo.write(TOLD | {"cart.txt": "total discount twice\n"}))
    flow(repo.write({"cart.txt": "total discount once\n"}), "next")
    assert (records(repo, "finished")[0]["review"], len(gateway.asked)) == ("passed", 3)


def test_a_commit_alone_makes_no_review_stale(repo, gateway):
    gateway.offers("judge", passing())
    flow(work(repo), "next")
    assert "is finished" in flow(repo.commit(TOLD), "next")
    assert len(gateway.asked) == 1


def test_blocked_work_is_not_judged_again_until_it_changes_or_a_new_note_disputes_the_verdict(repo, gateway):
    block = blocking(file="cart.txt", line=1, evidence="total")
    gateway.offers("judge", block, block, passing())
    refused(work(repo))
    again = refused(repo)
    assert ("It subtracts." in again, "--note WHY" in again, len(gateway.asked)) == (True, True, 1)
    refused(repo, "--note", "Nothing is subtracted here")
    refused(repo, "--note", "Nothing is subtracted here")
    assert len(gateway.asked) == 2
    assert "review passed" in flow(repo, "next", "--note", "The subtraction is the discount")
    assert "> cart.txt:1  It subtracts.\n> The subtraction is the discount\n" in last_sent(gateway)


def test_a_blocked_document_is_judged_again_only_once_it_is_rewritten(repo, gateway):
    gateway.offers("judge", passing(), blocking(file=f"{NOTES}/told.md", line=2, evidence="tenth"), passing())
    shop(repo.write({".nosayso/flow/routes/own.toml": f'{ROUTE}review = "small"\n'}))
    start(repo, "--route", "own", "--check", has("cart.txt", "discount"))
    flow(repo.write({"cart.txt": "total discount\n"}), "next")
    refused(repo.write(TOLD))
    assert "blocked this very work" in refused(repo)
    assert "is finished" in flow(repo.write({name: f"{text}Once.\n" for name, text in TOLD.items()}), "next")


UNEVENTFUL = {
    f"{NOTES}/reflection.md": "## Delta\nIt all went as planned.\n## Root cause\nNone\n## Corrective action\nNone\n"
}


def test_a_judge_is_told_the_requirements_the_tasks_and_the_checks_and_spared_an_empty_reflection(repo, gateway):
    gateway.offers("judge", passing())
    planned_and_done(repo)
    assert "> The cart SHALL take a tenth off." in last_sent(gateway)
    flow(repo, "next")
    for told in ("> The cart SHALL take a tenth off.", "> Take it off", "cart.txt discount: passed"):
        assert told in last_sent(gateway)
    assert "is finished · `" in flow(repo.write(UNEVENTFUL), "next")
    assert len(gateway.asked) == 3


def test_a_block_is_shown_until_it_is_mended_and_the_mending_is_checked_and_reflected_on(repo, gateway):
    gateway.offers("judge", passing(), passing(), blocking(file="cart.txt", line=1, evidence="total"), passing())
    refused(planned_and_done(repo))
    assert "It subtracts." in flow(repo, "status")
    assert "discount` fails" in refused(repo.write({"cart.txt": "total off\n"}))
    assert len(gateway.asked) == 3
    told = flow(repo.write({"cart.txt": "total discount once\n"}), "next")
    assert ("review blocked it" in told, "- cart.txt:1  It subtracts." in told) == (False, True)
    assert "went as planned, but the record has" in refused(repo.write(UNEVENTFUL))


def test_the_log_takes_a_review_for_stale_only_if_more_than_papers_have_changed(repo, gateway):
    gateway.offers("judge", passing())
    agent = Hooked(shop(repo.write({".nosayso/flow/routes/own.toml": ROUTE})), "Add discounts")
    start(repo, "--route", "own", "--check", has("cart.txt", "discount"))
    agent.write("cart.txt", "total discount once").flow("next")
    agent.write(*next(iter(TOLD.items()))).stop("It is in.")
    run = nosayso(repo, "log").output.splitlines()[1].split()[1]
    assert ("review passed" in (story := nosayso(repo, "log", run).output), "[stale]" in story) == (True, False)
    agent.prompt("Go on")
    agent.write("cart.txt", "total discount twice").stop("It is in.")
    assert "[stale]" in nosayso(repo, "log", run).output


def test_a_judge_is_not_sent_what_the_person_had_left_uncommitted(repo, gateway):
    gateway.offers("judge", passing())
    shop(repo.write({".nosayso/flow/routes/own.toml": ROUTE}))
    repo.write({"notes.txt": "Private.\n", "tax.txt": "mine\n", "cart.txt": "total begun\n"})
    start(repo, "--route", "own", "--check", has("cart.txt", "discount"))
    flow(repo.write({"cart.txt": "total begun discount\n"}), "next")
    assert [name in last_sent(gateway) for name in ("cart.txt", "notes.txt", "tax.txt")] == [True, False, False]


def test_a_block_says_who_made_it_and_keeps_the_note_for_a_check_that_cannot_run(repo, gateway):
    gateway.offers("judge", blocking(file="cart.txt", line=1, evidence="total"), passing())
    work(repo, '[checks.lint]\nrun = "no-such-linter ."')
    assert "lint unchecked" in refused(repo)
    assert "The review blocks it. Change it, or say why" in refused(repo, "--note", "There is no linter here")
    assert "review passed" in flow(repo.write({"cart.txt": "total discount once\n"}), "next")
    assert "no linter" not in last_sent(gateway)
