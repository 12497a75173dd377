"""A flow as the guard, the gate, the log and a new session see it."""

import json

import pytest

from nosayso.install.health import checks_of
from nosayso.kernel import project
from nosayso.kernel.tokens import weight
from support.agent import Reply
from support.flows import NOTES, PLAN, STATE, TASKS, Hooked, flow, has, nosayso, planned, shop, task


@pytest.fixture
def agent(repo):
    agent = Hooked(shop(repo), "Add discounts")
    planned(repo)
    return agent


def writes(agent, path):
    return agent.begin("Write", file_path=str(agent.repo / path), content="x").block


def test_the_guard_holds_a_task_to_its_files_until_they_are_widened(agent):
    assert "not among this task's files (cart.txt)" in writes(agent, "tax.txt")
    assert "nosayso flow widen" in agent.begin("Bash", command="echo x > tax.txt").block
    assert not any(writes(agent, path) for path in ("cart.txt", f"{NOTES}/a.md", ".nosayso/memory/a.md"))
    assert not agent.begin("Edit", file_path=str(agent.repo / TASKS), old_string="tax", new_string="fee").block
    assert not agent.begin("Bash", command="nosayso flow pause").block
    assert not agent.begin("Bash", command="git add -A && git commit -m x").block
    flow(agent.repo, "widen", "./tax.txt", "--reason", "It holds the rate.")
    assert not writes(agent, "tax.txt")
    assert "widened /tax.txt: It holds the rate." in flow(agent.repo, "report")
    assert writes(agent, "has.py")
    flow(agent.repo, "pause")
    assert not writes(agent, "has.py")


def test_the_state_and_the_routes_are_not_the_agents(agent):
    assert "records that `nosayso flow` keeps" in writes(agent, STATE)
    assert "records that `nosayso flow` keeps" in agent.begin("Bash", command="rm -r .nosayso/flow/state").block
    assert "nosayso's routes" in writes(agent, ".nosayso/flow/routes/change.toml")


def test_a_damaged_state_neither_blinds_the_guard_nor_reaches_the_model(agent):
    agent.repo.write({STATE: "{}"})
    reply = agent.begin("Write", file_path=str(agent.repo / "stray.txt"), content="x")
    assert (reply.block, "state is damaged" in reply.receipt) == ("", True)
    assert "nosayso's policy" in writes(agent, ".nosayso/config.toml")
    reply = Hooked(agent.repo).fire("SessionStart", source="startup")
    assert ("line 1 is not a record" in reply.receipt, reply.advice) == (True, "")


def test_a_box_ticked_by_hand_is_sent_back(agent):
    agent.write("cart.txt", "total discount").flow("next")
    assert not agent.stop("The first task is in.").block
    agent.prompt("Go on")
    agent.write(TASKS, PLAN.replace("[ ]", "[x]"))
    block = agent.stop("That is all.").block
    assert f'{TASKS}:4  "Add the tax" was ticked by hand' in block
    assert "discount" not in block


def test_the_receipt_says_that_a_flow_is_not_finished(agent):
    agent.write("cart.txt", "total discount").flow("next")
    reply = agent.stop("Both tasks are done.")
    assert (reply.block, "· flow cart is at execute" in reply.receipt) == ("", True)
    agent.prompt("What is a cart?")
    assert agent.stop("A list of goods.") == Reply()
    agent.prompt("Go on")
    agent.write("tax.txt", "tax").flow("next")
    assert "flow" not in agent.stop("Both tasks are done.").receipt


def test_a_flows_papers_call_for_no_second_run_of_the_tests(agent):
    agent.write("cart.txt", "total discount").flow("next")
    agent.write(f"{NOTES}/report.md", "The discount is in.")
    assert not agent.stop("The tests pass.").receipt.endswith(" s")
    agent.prompt("Go on")
    assert agent.write("tax.txt", "tax").stop("The tests pass.").receipt.endswith(" s")


def test_the_turn_that_finished_a_flow_is_handed_off_and_undone_as_any_other(agent):
    agent.write("cart.txt", "total discount").flow("next")
    agent.stop("The first task is in.")
    agent.prompt("Go on")
    assert "is finished" in agent.write("tax.txt", "tax").flow("next")
    agent.stop("Both are in.")
    assert "Passed the gate: cart.txt, tax.txt, .nosayso/flow/tasks/" in nosayso(agent.repo, "handoff").output
    assert nosayso(agent.repo, "undo").exit_code == 0
    assert "task 2 of 2" in flow(agent.repo, "status")
    assert "is finished" in flow(agent.repo.write({"tax.txt": "tax"}), "next")


def test_the_persons_own_tick_is_not_the_agents(agent):
    agent.stop("Planned.")
    agent.repo.write({TASKS: PLAN.replace("[ ] Add the tax", "[x] Add the tax")})
    agent.prompt("Go on")
    agent.write("cart.txt", "total discount").flow("next")
    reply = agent.stop("The first task is in.")
    assert (reply.block, "tick" in reply.receipt) == ("", False)


@pytest.mark.parametrize("title", ["Add the discount", "割引" * 5000])
def test_a_session_starts_with_the_next_step_and_runs_nothing(repo, title):
    planned(shop(repo.commit({"ran.py": "open('ran', 'w')"})), task(title, "cart.txt", "x").replace("has.py", "ran.py"))
    agent = Hooked(repo)
    advice = agent.fire("SessionStart", source="startup").advice
    assert f"task 1 of 1: {title[:20]}" in advice
    assert weight(advice) < 250
    agent.write("cart.txt", "total x").stop("Done.")
    assert not (repo / "ran").exists()
    flow(repo, "cancel", "Not wanted")
    assert Hooked(repo).fire("SessionStart", source="startup") == Reply()


def test_stages_fill_the_checkpoints_and_only_the_postflight_syncs(repo):
    agent = Hooked(shop(repo, f"[flow]\npostflight = '{has('cart.txt', 'sent')}'"), "Add discounts")
    (here := project.find(repo.root)).trust(checks_of(here))

    def lanes():
        agent.stop("So far.")
        return {lane["name"]: lane for lane in json.loads(nosayso(repo, "log", "last", "--json").output)["lanes"]}

    agent.flow("start", "Add discounts", "--name", "cart", "--size", "small")
    agent.write(TASKS, task("Add the discount", "cart.txt", "discount")).flow("next")
    agent.write("cart.txt", "total discount").flow("next", status=1)
    seen = lanes()
    notes = {record["phase"]: record["note"] for record in seen["checkpoints"]["records"]}
    assert [notes[phase] for phase in ("route", "plan", "execute")] == [
        "cart takes the route change, small",
        "closed plan",
        "closed Add the discount",
    ]
    assert "postflight" in seen["completion"]["records"][0]["reason"]
    agent.write("cart.txt", "total discount sent").flow("next")
    assert lanes()["completion"]["marker"] == "SYNC_OK"
