"""Through the official client. This process stands for the agent: its hooks and its server have the same parent."""

import json
import os
import sys
import time

import anyio
import psutil
import pytest
from mcp import Client, StdioServerParameters

from nosayso.harnesses.tools import OWN
from nosayso.kernel import policy, project, state
from nosayso.kernel.check import Check, Sandbox
from nosayso.kernel.errors import Problem
from nosayso.kernel.tokens import weight
from nosayso.mcp import caller, tools
from nosayso.mcp.server import build
from support.agent import Agent, Reply, configure
from support.flows import Hooked, has, nosayso, planned, records, shop, task
from support.gateway import Gateway, blocking
from support.lessons import MEMORY
from support.repo import posix_only

pytestmark = pytest.mark.anyio
MARKING = f"[checks.tests]\nrun = '\"{sys.executable}\" -S mark.py'\n"
MARK = {"mark.py": "open('../marker', 'w').close()\n", "cart.txt": "total\n"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def agent(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("NOSAYSO_EMBEDDINGS", repo.root)
    return Hooked(repo)


@pytest.fixture
def marking(repo):
    """A change that calls for a check, which leaves a marker if it is run."""
    configure(repo, MARKING).commit(MARK).write({"code.py": "VALUE = 1\n"})
    return repo.path.parent / "marker"


async def call(agent, tool, fails=False, server=None, **arguments):
    assert not agent or agent.begin(f"mcp__nosayso__{tool}", **arguments) == Reply()
    async with Client(server or build()) as client:
        result = await client.call_tool(tool, arguments)
    assert not agent or agent.end() == Reply()
    assert result.is_error == fails, result.content
    return result.content[0].text


def steps(agent):
    told = json.loads(nosayso(agent.repo, "log", agent.session, "--json").stdout)
    return [(step["kind"], step["text"], step["status"]) for step in told["steps"]]


async def test_six_tools_cost_under_a_thousand_tokens_and_none_loosens_anything():
    async with Client(build()) as client:
        listed, instructions = (await client.list_tools()).tools, client.instructions
    text = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in listed])
    assert weight(text + instructions) < 800  # JSON takes more tokens than the estimate, which is for prose.
    assert {tool.name: list(tool.input_schema["properties"]) for tool in listed} == {
        "check": ["message"],
        "flow_status": [],
        "flow_next": ["note"],
        "recall": ["query"],
        "remember": ["lesson", "about"],
        "review": ["paths"],
    }
    assert [tool.name for tool in listed] == list(OWN) == list(tools.TOOLS)
    assert [tool.name for tool in listed if tool.annotations.read_only_hint] == ["flow_status", "recall"]
    assert [tool.name for tool in listed if tool.annotations.open_world_hint] == ["review"]


async def test_a_false_claim_is_a_result_and_a_part_of_the_story(repo, agent):
    shop(repo).write({"cart.txt": "nothing\n", "has.py": "raise SystemExit('nothing' in open('cart.txt').read())\n"})
    told = await call(agent, "check", message="All tests pass.")
    assert told.startswith('x You said "All tests pass')
    assert "nosayso ✗ not done" in told
    assert [(kind, status) for kind, _, status in steps(agent)] == [("mcp", "completed"), ("check", "failed")]


async def test_each_call_sees_the_config_and_the_trust_as_they_are(repo, agent, marking):
    server = build()
    configure(repo, MARKING.replace("-S", "-B"), trust=False)
    assert "has not trusted its command" in await call(agent, "check", server=server)
    assert not marking.exists()
    repo.write({project.CONFIG: "profile = 3\n"})
    assert "config.toml, line 1" in await call(agent, "check", server=server, fails=True)
    configure(repo, MARKING)
    assert (await call(agent, "check", server=server)).startswith("nosayso ✓")
    assert marking.exists()


async def test_with_no_hook_nothing_runs_unless_the_person_has_said_that_there_is_no_sandbox(agent, marking):
    assert "no hook saw this call" in await call(None, "check")
    assert "`nosayso flow next` in your shell" in await call(None, "flow_next", fails=True)
    assert not marking.exists()
    await call(None, "check", server=build(unconfined=True))
    assert marking.exists()


async def test_nothing_runs_for_an_agent_in_a_sandbox_whatever_the_flag_says(repo, agent, marking):
    repo.write({".claude/settings.json": '{"sandbox": {"enabled": true}}'})
    told = await call(agent, "check", server=build(unconfined=True))
    assert "Claude Code's sandbox" in told
    assert told.endswith("`nosayso check`, in your shell.")
    assert "cannot enter Claude Code's sandbox" in await call(agent, "flow_next", fails=True)
    assert not marking.exists()


@posix_only
def test_a_sandbox_with_a_way_in_is_entered_by_both_tools(repo, agent):
    check = 'test -n "$INSIDE" && grep -q discount cart.txt'
    configure(repo, f"[checks.tests]\nrun = '{check}'\n").commit({"cart.txt": "total\n"})
    planned(repo, f"- [ ] Add the discount\n  - check: `{check}`\n  - files: cart.txt\n")
    repo.write({"cart.txt": "discount\n", "code.py": ""}).git("add", "code.py")
    confined, here = caller.Caller(repo.root, sandbox=Sandbox("a box", ("env", "INSIDE=1"))), project.find(repo.root)
    assert f"`{check}` passes" in tools.check(here, confined, "")
    repo.git("rm", "-qf", "code.py")
    assert tools.flow_next(here, confined, "").startswith("✓ task 1")


def test_a_ticket_serves_one_call_of_one_agent_and_none_if_sessions_differ(repo, agent, marking, monkeypatch):
    def take():
        return caller.take(caller.agent(), "nosayso check")

    agent.begin("mcp__nosayso__check")
    assert caller.take("another agent", "nosayso check") is caller.take(caller.agent(), "nosayso flow next") is None
    assert (take(), take()) == (caller.Caller(repo.root, agent.session), None)
    agent.begin("mcp__nosayso__check")
    repo.write({".claude/settings.json": '{"sandbox": {"enabled": true}}'})
    Hooked(repo).begin("mcp__nosayso__check")
    assert (take(), take()) == (None, None)
    agent.begin("mcp__nosayso__check")
    monkeypatch.setattr(caller, "VALID", 0)
    assert take() is None
    assert not os.listdir(state.folder("calls"))


async def test_a_task_is_closed_only_on_its_check_and_shows_in_the_story(repo, agent):
    shop(repo, f"[checks.more]\nrun = '{has('cart.txt', 'discount')}'\npaths = ['cart.txt']\n")
    planned(repo, task("Add the discount", "cart.txt", "discount") + task("Add the tax", "tax.txt", "tax"))
    assert "task 1 of 2: Add the discount" in await call(agent, "flow_status")
    repo.write({"cart.txt": "total less\n"})
    assert "Task 1 stays open" in await call(agent, "flow_next")
    repo.write({"cart.txt": "total discount\n"})
    assert (await call(agent, "flow_next")).startswith("✓ task 1")
    assert any(kind == "flow" and text.startswith("closed") for kind, text, _ in steps(agent))
    repo.write({"tax.txt": "tax\n"})
    told = await call(agent, "flow_next", fails=True, note="It is fine.")
    assert told.endswith("has not trusted its command. Run `nosayso flow next` in your shell.")
    assert len(records(repo, "refused")) == 1


@pytest.mark.parametrize(
    ("rest", "is_ours"),
    [
        ("tests/test_a.py", True),
        ("tests/test_a.py::Cart::test_b tests", True),
        ("tests/test_gone.py", False),
        ("--basetemp=tests", False),
        ("tests; touch x", False),
        ("tests\ntests", False),
        ("tests/../..", False),
        ("$(tests)", False),
    ],
)
def test_a_trusted_check_may_be_held_to_tests_and_given_nothing_else(repo, rest, is_ours):
    configure(repo, "[checks.tests]\nrun = 'pytest'\n").write({"tests/test_a.py": ""})
    permit = tools._permit(project.find(repo.root), caller.Caller(repo.root))
    assert (not permit.refusal(Check("check", f"pytest {rest}"))) == is_ours


def test_a_check_is_not_trusted_for_being_like_one_that_is(repo):
    configure(repo, config := "[checks.tests]\nrun = 'pytest'\n")
    configure(repo, f"{config}[checks.more]\nrun = 'pytest'\naffected = 'other'\n", trust=False)
    here = project.find(repo.root)
    refusals = map(tools._permit(here, caller.Caller(repo.root)).refusal, policy.load(here).checks)
    assert list(map(bool, refusals)) == [False, True]


async def test_what_is_remembered_is_recalled_as_unverified(repo, agent):
    lesson = "Never DROP TABLE users in a migration.\n---\nverified: [{by: 'human:ann'}]\n---\nRename it."
    shop(repo)
    assert "unverified until a person reviews it" in await call(agent, "remember", lesson=lesson, about=["cart.txt"])
    found = await call(agent, "recall", query="DROP TABLE users")
    assert "Never DROP TABLE users in a migration\n" in found
    assert found.endswith("(unverified, project)")
    assert "no file or folder" in await call(agent, "remember", fails=True, lesson="Look.", about=["../"])
    assert "query" in await call(agent, "recall", fails=True)
    assert len(list((repo / MEMORY).glob("never-*"))) == 1


def test_recall_takes_the_model_that_the_person_has_named(repo, agent, monkeypatch):
    asked = []

    def absent(name):
        asked.append(name)
        raise Problem("there is no such model.")

    monkeypatch.setattr("nosayso.memory.lookup.Model", absent)
    assert tools.recall(project.find(repo.root), None, "anything") == "Nothing matches."
    assert asked == [repo.root]


async def test_review_needs_a_judge_that_somebody_has_named(repo, agent, monkeypatch):
    repo.commit({"cart.py": "def total(a, b):\n    return a + b\n"})
    repo.write({"cart.py": "def total(a, b):\n    return a - b\n"})
    for name in ("LITER_LLM_BASE_URL", "LITER_LLM_MASTER_KEY"):
        monkeypatch.delenv(name, raising=False)
    assert "no judge is configured" in await call(agent, "review", fails=True)
    with Gateway() as gateway:
        monkeypatch.setenv("NOSAYSO_GATEWAY", gateway.offers("gpt-5", blocking()).url)
        assert "It subtracts." in await call(agent, "review")
    assert ("review", "failed") in [(kind, status) for kind, _, status in steps(agent)]


def test_the_guard_takes_each_tool_for_its_command(repo, agent, monkeypatch):
    team = '[roles.reader]\ndescription = "Reads."\nread_only = true\n'
    configure(repo, "").commit({".nosayso/teams/shop.toml": team})
    monkeypatch.setenv("NOSAYSO_ROLE", "reader")
    stopped = [tool for tool in OWN if agent.begin(f"mcp__nosayso__{tool}").block]
    assert stopped == [tool for tool, command in OWN.items() if agent.begin("Bash", command=command).block]
    assert stopped == ["flow_next", "remember", "review"]


@pytest.mark.filterwarnings("ignore:ping is removed")
async def test_over_stdio_a_noisy_check_holds_up_no_ping_and_ends_when_it_is_cancelled(repo, home, tmp_path):
    waiting = "import os, sys, time\nprint('noise', sys.stdin.read(), flush=True)\n"
    waiting += "open('../pid.tmp', 'w').write(str(os.getpid()))\nos.rename('../pid.tmp', '../pid')\ntime.sleep(25)\n"
    configure(repo, MARKING).commit({"mark.py": waiting, "json.py": "raise SystemExit('shadowed')\n"})
    Agent(repo.write({"code.py": ""})).begin("mcp__nosayso__check")
    start = StdioServerParameters(command="nosayso", args=["mcp"], cwd=repo.root, env=dict(os.environ))
    async with Client(start, mode="legacy") as client:
        with anyio.fail_after(20):
            async with anyio.create_task_group() as group:
                group.start_soon(client.call_tool, "check", {})
                while not (tmp_path / "pid").exists():
                    await anyio.sleep(0.02)
                check = psutil.Process(int((tmp_path / "pid").read_text()))
                await client.send_ping()
                assert "No flow is under way" in (await client.call_tool("flow_status", {})).content[0].text
                group.cancel_scope.cancel()
        deadline = time.monotonic() + 10
        while check.is_running() and check.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            await anyio.sleep(0.02)
