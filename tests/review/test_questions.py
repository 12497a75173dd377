import json
import time
from pathlib import Path

import pytest

from nosayso.kernel import policy, project, state
from nosayso.kernel.errors import Problem
from nosayso.memory.bundle import Bundle
from nosayso.review import asking, roles
from support.agent import Agent, configure

RULE = """[rules.blames-others]
on = "reply"
when = { text = { regex = "unrelated" } }
ask = "Does this dismiss a failure?"
message = "Show that it was there before."
matches = ["That is unrelated."]
passes = ["All fixed."]
"""


def said(answer):
    return json.dumps({"packet": "MARK", "reason": "So it reads.", "answer": answer})


def advice_after(agent, message):
    reply = agent.stop(message)
    assert (reply.block, "before" in reply.receipt) == ("", False)
    folder, deadline = Path(agent.ledger.folder, asking.FOLDER), time.monotonic() + 60
    while any(not file.suffix for file in folder.glob("*")) and time.monotonic() < deadline:
        time.sleep(0.02)
    return agent.prompt("Go on.").advice


def test_a_rule_asks_only_if_the_person_lets_it_and_advises_a_turn_later(cart, gateway):
    configure(cart, "")
    agent = Agent(cart.commit({".nosayso/rules/own.toml": RULE}), "Look.")
    gateway.offers("judge", said(True), said(False))
    assert (advice_after(agent, "That is unrelated."), gateway.keys) == ("", set())
    state.write(roles.personal_file(), b"rules = true\n")
    assert advice_after(agent, "That is unrelated.") == "nosayso: Show that it was there before."
    assert advice_after(agent, "This is unrelated.") == ""
    assert (len(gateway.asked), "> That is unrelated." in gateway.heard) == (2, True)


def test_a_rule_that_asks_cannot_stop(cart):
    configure(cart, "", trust=False)
    cart.write({".nosayso/rules/own.toml": f'{RULE}action = "stop"\n'})
    assert "line 8: a rule that asks a model can only advise" in policy.load(project.find(cart.root)).problem


def test_curate_merges_what_the_judge_takes_for_one_lesson(cart, gateway, cli):
    bundle = Bundle(cart / ".nosayso/memory")
    for title in (
        "Pin the base image by digest",
        "Tags move, so name each image with its digest",
        "Migrations need an empty database",
    ):
        bundle.add({"title": title}, f"{title}.")

    def verbs(*flags):
        steps = json.loads(cli("memory", "curate", "--dry-run", "--json", *flags).output)["steps"]
        return [step["verb"] for step in steps]

    gateway.offers("judge", said(False), said(True), "Perhaps.")
    assert [verbs(), verbs("--judge"), verbs("--judge")] == [[], [], ["merge", "deprecate"]]
    assert "Migrations" not in gateway.heard
    with pytest.raises(Problem, match="did not say yes or no"):
        verbs("--judge")
