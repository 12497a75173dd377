import re
import time

import pytest

from nosayso import guard
from nosayso.kernel import policy, project
from nosayso.kernel.event import Event
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.session import Session
from nosayso.teach.skills import editing
from support.agent import Agent, Reply
from support.projects import CONFIG, calc

TEAM = ".nosayso/teams/shop.toml"
ROLES = '[roles.writer]\ndescription = "x"\nowns = ["/docs/"]\n[roles.critic]\ndescription = "x"\nread_only = true\n'


@pytest.fixture
def shop(repo):
    return calc(repo, {TEAM: ROLES, "docs/a.md": "a\n", "lib/a.py": "", ".gitignore": "logs/\n"}, CONFIG)


def judged(repo, role, line):
    home = project.find(repo.root)
    event = Event("call", "claude", "one", time.time(), repo.root, role=role, action="shell", text=line)
    found = guard.assess(event, Session(home, policy.load(home), Ledger.of(home, "one"), lambda: None))
    return " ".join(finding.rule for finding in found.findings)


def test_each_role_is_kept_to_its_own(shop):
    cases = {
        ("writer", "echo x >> docs/a.md"): "",
        ("writer", "echo x >> calc.py"): "out-of-scope",
        ("Writer", "echo x >> lib/a.py"): "out-of-scope",
        ("writer", "echo x > logs/run.txt"): "",
        ("critic", "echo x >> docs/a.md"): "forbidden-write",
        ("critic", "make install"): "forbidden-write",
        ("critic", "git diff | head"): "",
        ("critic", "nosayso team task accept 1 --rev 2 --as critic"): "",
        ("critic", "uv run nosayso team task list"): "",
        ("critic", "nosayso check --base main && nosayso graph calc.py"): "",
        ("critic", "nosayso memory search 'tax rates'"): "",
        ("critic", "nosayso check --message 'a\nb' --output=json=calc.py"): "forbidden-write",
        ("critic", "nosayso log last --export docs"): "forbidden-write",
        ("critic", "nosayso check -o json=calc.py"): "forbidden-write",
        ("critic", "nosayso log last --html calc.py"): "forbidden-write",
        ("critic", "nosayso skill add brevity"): "forbidden-write",
        ("critic", "python3 -m nosayso team show"): "",
        ("writer", "nosayso team task accept 1 --rev 2 --as=critic"): "forbidden-write",
        ("writer", "NOSAYSO_ROLE=critic nosayso team task accept 1 --rev 2"): "forbidden-write",
        ("Explore", "echo x >> calc.py"): "",
        ("", "nosayso team task accept 1 --rev 2 --as critic"): "",
        ("", f"echo x >> {TEAM}"): "tamper",
        ("", "echo other > .nosayso/teams/active"): "tamper",
        ("", "echo {} > .nosayso/board/shop.json"): "tamper",
        ("", "nosayso team install other"): "tamper",
        ("", "nosayso team new Sell --dry-run"): "",
    }
    assert {case: judged(shop, *case) for case in cases} == cases


def test_the_team_skill_leaves_to_the_user_just_what_the_guard_does(shop):
    for step in re.split(r"\n(?=\S)", editing.bundled()["agent-team"].text):
        is_stopped = any(judged(shop, "", line) for line in re.findall(r"`(nosayso [^`]+)`", step))
        assert is_stopped == ("the user to run" in step), step


def test_a_session_can_be_started_in_a_role_and_an_edit_holds_at_once(shop, monkeypatch):
    monkeypatch.setenv("NOSAYSO_ROLE", "writer")
    assert judged(shop, "", "echo x >> calc.py") == "out-of-scope"
    assert judged(shop.write({TEAM: ROLES.replace("/docs/", "*.py")}), "", "echo x >> calc.py") == ""


def test_a_broken_manifest_is_unchecked_and_lifts_nothing_else(shop):
    shop.write({TEAM: "["})
    assert judged(shop, "writer", "echo x >> calc.py") == "trouble"
    assert judged(shop, "writer", "nosayso pause") == "tamper trouble"


def test_a_call_that_only_reads_never_opens_the_team(shop, monkeypatch):
    monkeypatch.setattr(guard, "team_roles", None)
    assert judged(shop, "critic", "git status") == judged(shop, "", "make") == ""


def test_the_gate_catches_what_a_script_changed(shop, monkeypatch):
    monkeypatch.setenv("NOSAYSO_ROLE", "writer")
    agent = Agent(shop, "Go.")
    assert agent.begin("Bash", command="./generate") == Reply()
    shop.write({"lib/a.py": "x = 1\n", TEAM: f"{ROLES}# Mine.\n"})
    agent.end()
    block = agent.stop("Finished.").block
    assert "lib/a.py was changed, and it is outside the paths of the role `writer`" in block
    assert f"{TEAM} was changed, which is for the user to do" in block
