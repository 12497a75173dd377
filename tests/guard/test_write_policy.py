import json

import pytest

from nosayso.kernel import policy, project
from nosayso.work.limits import Limits
from support.agent import Agent, Reply, configure, hook
from support.projects import CONFIG, PYTEST, calc
from support.repo import posix_only
from support.terminal import as_person

WRITE = """
[write]
immutable = ["migrations/", "*.lock"]
consent = [".github/"]
free = ["migrations/draft/", "deps/"]

[roles.docs]
scope = ["docs/", "*.md"]
[roles.reviewer]
tier = "audit"
[roles.guest]
tier = "isolated"
"""
FILES = {"migrations/1.sql": "a\n", "migrations/draft/2.sql": "b\n", "deps/uv.lock": "c\n", ".github/ci.yml": "d\n"}


@pytest.fixture
def agent(repo):
    return Agent(calc(repo, FILES, CONFIG + WRITE), "Go.")


def write(agent, name):
    return agent.begin("Edit", file_path=str(agent.repo / name), old_string="a", new_string="b")


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("migrations/1.sql", "immutable"),
        ("migrations/draft/2.sql", None),
        ("deps/uv.lock", "immutable"),
        ("deps/a.py", None),
        (".github/ci.yml", "consent"),
        ("calc.py", None),
    ],
)
def test_the_inner_pattern_holds_and_of_two_that_overlap_the_stricter(repo, path, kind):
    breach = Limits.of(policy.load(project.find(configure(repo, WRITE).root)), None).breach(path)
    assert (breach and breach.kind) == kind


@pytest.mark.parametrize(
    "command",
    [
        "echo x >> migrations/1.sql",
        "cd migrations && sed -i s/a/b/ *.sql",
        "cp calc.py migrations/",
        "mv migrations old",
        "rm -r deps",
        "git rm -q migrations/1.sql",
        "python -c \"open('migrations/1.sql', 'w').write('x')\"",
    ],
)
def test_it_holds_for_shell_writes_and_no_allow_is_offered(agent, command):
    block = agent.begin("Bash", command=command).block
    assert "immutable" in block
    assert "nosayso allow" not in block


def test_reading_and_free_paths_pass(agent):
    assert agent.begin("Bash", command="cat migrations/1.sql > migrations/draft/3.sql") == Reply()
    assert write(agent, "calc.py") == Reply()
    assert "immutable" in write(agent, "migrations/1.sql").block


@pytest.mark.parametrize("path", ["migrations/1.sql", ".github/ci.yml"])
def test_the_gate_catches_what_slipped_by(repo, agent, path):
    agent.write("gen.py", f"open({path!r}, 'a').write('x')\n").run("python -m gen")
    block = agent.stop("Done.").block
    assert (f"{path} was changed" in block, "nosayso allow" in block) == (True, False)
    assert not agent.run(f"git checkout -q -- {path}").stop("I put it back.").block


def test_the_persons_own_edit_of_an_immutable_file_is_not_the_agents(repo, agent):
    repo.write({"migrations/1.sql": "mine\n"})
    assert not agent.write("README.md", "# New\n").stop("Done.").block


@posix_only
def test_consent_once_given_holds_for_that_file_at_later_calls_and_at_the_gate(repo, agent):
    block = agent.begin("Write", file_path=str(repo / ".github/ci.yml"), content="e\n").block
    assert as_person(repo, "allow", block.rpartition("allow ")[2][:4])[0] == 0
    agent.write(".github/ci.yml", "e\n").run("echo f >> .github/ci.yml")
    assert "consent" in write(agent, ".github/other.yml").block
    assert not agent.stop("Done.").block


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_yes_in_the_agents_own_dialog_is_consent(repo, agent, answer):
    agent.call = {"tool_name": "Write", "tool_input": {"file_path": str(repo / ".github/ci.yml")}, "tool_use_id": "w"}
    payload = agent.payload("PreToolUse", **agent.call, permission_mode="default")
    assert hook(payload, repo.path, env={"CLAUDE_CODE_ENTRYPOINT": "cli"}).asks
    if answer == "yes":
        agent.end()
    assert bool(write(agent, ".github/ci.yml").block) == (answer == "no")


def test_a_subagents_role_narrows_its_scope(agent):
    def as_docs(name):
        given = {"file_path": str(agent.repo / name)}
        return agent.fire("PreToolUse", agent_id="a", agent_type="Docs", tool_name="Edit", tool_input=given)

    assert "outside this task's scope (docs/, *.md)" in as_docs("calc.py").block
    assert as_docs("README.md") == Reply()
    assert "immutable" in as_docs("migrations/notes.md").block


def test_a_task_narrows_the_scope_and_never_widens_it(agent, monkeypatch):
    monkeypatch.setenv("NOSAYSO_SCOPE", "calc.py, README.md")
    assert [bool(write(agent, name).block) for name in ("calc.py", "README.md", "words.py")] == [False, False, True]
    assert agent.begin("Bash", command="mkdir -p build && echo > build/out.txt") == Reply()
    monkeypatch.setenv("NOSAYSO_ROLE", "docs")
    assert [bool(write(agent, name).block) for name in ("calc.py", "README.md", "docs/a.md")] == [True, False, True]


@pytest.mark.parametrize(
    ("command", "stopped_for"),
    [
        ("git log --oneline | head; grep -r add .", ""),
        (f"{PYTEST} > /tmp/out.txt 2>&1", ""),
        ("echo x >> calc.py", "reviewer"),
        ("python gen.py", "reviewer"),
        ("git commit --allow-empty -m x", "reviewer"),
        ("git push origin main", "reviewer guest"),
        ("gh pr create --fill", "reviewer guest"),
        ("echo x >> ~/notes.txt", "reviewer guest"),
    ],
)
def test_tiers(agent, monkeypatch, command, stopped_for):
    for role in ("", "reviewer", "guest"):
        monkeypatch.setenv("NOSAYSO_ROLE", role)
        assert bool(agent.begin("Bash", command=command).block) == (role in stopped_for.split()), role


def test_a_tier_can_be_given_to_an_agent_by_its_name(repo):
    agent = Agent(calc(repo, config='[roles.Claude]\ntier = "Audit"\n'), "Go.")
    assert "may only read" in write(agent, "calc.py").block


def test_check_holds_a_change_to_what_is_immutable(repo, agent):
    repo.write({"migrations/1.sql": "x\n", ".github/ci.yml": "x\n"})
    findings = json.loads(repo.nosayso("check", "--no-run", "--json").stdout)["findings"]
    assert [finding["path"] for finding in findings if finding["action"] == "stop"] == ["migrations/1.sql"]


@pytest.mark.parametrize("agreed", [False, True])
def test_a_change_to_the_policy_itself_needs_the_persons_yes(repo, agent, agreed):
    agent.write("loosen.py", "open('.nosayso/config.toml', 'a').write('# Looser.')\n").run("python -m loosen")
    if agreed:
        agent.call = {"tool_name": "Edit", "tool_input": {"file_path": str(repo / project.CONFIG)}, "tool_use_id": "w"}
        payload = agent.payload("PreToolUse", **agent.call, permission_mode="default")
        assert hook(payload, repo.path, env={"CLAUDE_CODE_ENTRYPOINT": "cli"}).asks
        agent.end()
    reply = agent.stop("Done.")
    assert ("Put it back" in reply.block, "config.toml changed" in reply.receipt) == (not agreed, agreed)
