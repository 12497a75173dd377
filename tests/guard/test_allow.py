"""No command here is run. Each is only the text of a payload."""

import json
import re
import sys

import pytest

from support.agent import Agent, Reply, hook
from support.projects import calc
from support.repo import posix_only
from support.terminal import as_person

RESET = "git reset --hard"


@pytest.fixture
def agent(repo):
    return Agent(calc(repo).write({"calc.py": "# The person's own edit.\n"}), "Tidy up.")


def stopped(agent, command=RESET):
    return re.search(r"`nosayso allow (\w+)`", agent.begin("Bash", command=command).block)[1]


@posix_only
def test_allow_lets_that_one_command_through_once(repo, agent):
    status, output = as_person(repo, "allow", stopped(agent).upper())
    assert (status, RESET in output, "calc.py" in output) == (0, True, True)
    assert agent.begin("Bash", command="git checkout -- .").block
    assert agent.begin("Bash", command=RESET) == Reply()
    assert agent.begin("Bash", command=RESET).block


@posix_only
def test_a_block_can_be_marked_as_wrong_on_the_record(repo, agent):
    name = stopped(agent)
    assert name in repo.nosayso("allow").stdout
    assert as_person(repo, "allow", name, "--wrong", "--reason", "it was junk")[0] == 0
    assert f"{name} (lost-work) as a wrong block it was junk" in repo.nosayso("log", "last").stdout


def test_allow_needs_a_terminal(repo, agent):
    done = repo.nosayso("allow", stopped(agent))
    assert (done.returncode, "needs a terminal" in done.stderr) == (2, True)
    assert agent.begin("Bash", command=RESET).block


@posix_only
@pytest.mark.parametrize("command", ["allow", "pause"])
def test_a_terminal_under_an_agent_is_not_the_persons(repo, agent, tmp_path, command):
    parent = tmp_path / "codex"
    parent.write_text(f"#!{sys.executable}\nimport subprocess, sys\nsys.exit(subprocess.call(sys.argv[1:]))\n")
    parent.chmod(0o755)
    args = ("allow", stopped(agent)) if command == "allow" else ("pause",)
    for how in ({"under": [parent]}, {"env": {"CLAUDECODE": "1"}}):
        status, output = as_person(repo, *args, **how)
        assert (status, "under an agent" in output) == (2, True)
    assert agent.begin("Bash", command=RESET).block


def test_an_unknown_id_says_where_to_look(repo):
    done = repo.nosayso("allow", "../x")
    assert (done.returncode, "`nosayso allow` lists them" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("entry", "mode", "decision"),
    [("cli", "default", "ask"), ("cli", "bypassPermissions", "deny"), ("sdk-cli", "default", "deny")],
)
def test_the_person_is_asked_where_there_is_one(repo, agent, entry, mode, decision):
    payload = agent.payload("PreToolUse", tool_name="Bash", tool_input={"command": RESET}, permission_mode=mode)
    reply = hook(payload, repo.path, env={"CLAUDE_CODE_ENTRYPOINT": entry})
    assert (reply.asks, "nosayso allow" in reply.block) == (decision == "ask", decision == "deny")


def test_explain_shows_effects_facts_and_the_rule_and_changes_nothing(repo):
    calc(repo).write({"calc.py": "# The person's own edit.\n"})
    done = repo.nosayso("explain", f"cd tests && {RESET}")
    assert done.returncode == 1
    assert re.search(r"(?s)Effects\n  discard.*Facts\n  uncommitted: .*calc.py.*Stopped by lost-work\.", done.stdout)
    assert (repo / "calc.py").read_text() == "# The person's own edit.\n"
    assert json.loads(repo.nosayso("log", "--json").stdout) == []
    repo.commit()
    found = json.loads(repo.nosayso("explain", "--json", RESET).stdout)
    assert (found["stopped"], found["facts"], found["effects"][0]["kind"]) == (False, [], "discard")
