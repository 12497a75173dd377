"""`init --mcp`, in this process but for one run of the commands."""

import json
import tomllib

import pytest

from nosayso.harnesses import settings, setup
from nosayso.install import actions, servers
from nosayso.install.changes import Plan
from nosayso.kernel import project
from nosayso.kernel.errors import Problem
from support.installs import contents, run

THEIRS = {
    ".json": [None, "", "{ }", '\ufeff{\r\n\t"KEY": {"other": {"command": "x"}},\r\n\t"z": 1.50\r\n}', '{"KEY": { }}'],
    ".toml": [None, "\n", "a = 1", '\ufeff# Mine\r\n[KEY.other]\r\ncommand = "x"\r\n\r\n[z]\r\na = 1.50 # Why\r\n'],
}


def place(repo, agent, scope="local"):
    return servers.place(project.find(repo.root), agent, scope)


def register(repo, agent, scope="local"):
    plan = Plan()
    place(repo, agent, scope).add(plan)
    plan.apply()
    return plan.changes


def unregister(repo, scope="local"):
    return actions.unregister(project.find(repo.root), (), scope, dry_run=False)


@pytest.mark.parametrize("scope", ["local", "user"])
@pytest.mark.parametrize("agent", setup.agents())
def test_it_is_merged_into_any_file_which_comes_back_byte_for_byte(repo, home, agent, scope):
    one = place(repo, agent, scope)
    for text in THEIRS[one.path.suffix]:
        if text is not None:
            repo.write({one.path: text.replace("KEY", one.servers.key)})
        before, theirs = contents(repo.path, one.path.parent), settings.read(one.path, f"{one.servers.key}.other")
        assert register(repo, agent, scope)
        assert (one.entry, settings.read(one.path, f"{one.servers.key}.other")) == (one.servers.entry, theirs)
        assert register(repo, agent, scope) == []
        unregister(repo, scope)
        after = contents(repo.path, one.path.parent)
        assert {p: v for p, v in after.items() if not p.is_relative_to(home / ".local")} == {
            p: v for p, v in before.items() if not p.is_relative_to(home / ".local")
        }


def test_init_doctor_repair_and_uninstall(repo):
    before = contents(repo.write({".gemini/settings.json": "// Mine\n{}\n"}).path)
    assert "✓ Claude Code  .mcp.json (local)" in run(repo, "init", "--mcp", "--agent", "claude", "--agent", "gemini")
    assert repo.git("status", "--porcelain", "-uall") == "?? .nosayso/config.toml"
    written = (repo / ".mcp.json").read_bytes()
    (repo / ".mcp.json").unlink()
    assert "is gone from the file. Run `nosayso repair`" in run(repo, "doctor", status=1)
    repaired = json.loads(repo.nosayso("repair", "--json").stdout)
    assert ([one["faults"] for one in repaired["servers"]], (repo / ".mcp.json").read_bytes()) == ([[], []], written)
    run(repo, "uninstall", "--purge")
    assert contents(repo.path) == before


def test_a_committed_entry_holds_no_path_and_goes_only_with_shared(repo):
    repo.commit({".mcp.json": '{"mcpServers": {}}\n'})
    register(repo, "claude")
    assert "/" not in repo.commit().git("show", "HEAD:.mcp.json")
    assert [one.scope for one in unregister(repo).servers] == ["shared"]
    assert unregister(repo, "shared").servers == []
    assert (repo / ".mcp.json").read_text() == '{"mcpServers": {}}\n'


def test_an_entry_that_the_person_wrote_stays_theirs(repo):
    text = '{"mcpServers": {"nosayso": {"command": "/opt/bin/nosayso", "args": ["mcp"], "env": {"A": "1"}}}}'
    assert register(repo.write({".mcp.json": text}), "claude") == unregister(repo).changes == []


def test_what_codex_adds_around_our_table_survives(repo):
    register(repo.write({".codex/config.toml": "a = 1"}), "codex")
    with open(repo / ".codex/config.toml", "a") as file:
        file.write('enabled = false\n[mcp_servers.nosayso.tools.check]\napproval_mode = "approve"\n[z]\nb = 2 # Why\n')
    assert "switched off" in next(place(repo, "codex").faults(project.find(repo.root)))
    unregister(repo)
    text = (repo / ".codex/config.toml").read_text()
    assert (tomllib.loads(text), "# Why" in text) == ({"a": 1, "z": {"b": 2}}, True)


@pytest.mark.parametrize(
    ("agent", "text", "complaint"),
    [
        ("claude", '{"mcpServers": {"nosayso": {"command": "other"}}}', "another server named nosayso"),
        ("claude", '{\n"mcpServers": []}', "line 2: `mcpServers` must be an object"),
        ("codex", "a = 1\n[b\n", "not TOML .*line 2"),
        ("codex", "mcp_servers = { a = { command = 'x' } }\n", "for each server"),
        ("codex", "mcp_servers = 1\n", "must be a table"),
    ],
)
def test_a_file_that_cannot_take_it_stops_everything(repo, agent, text, complaint):
    before = contents(repo.write({place(repo, agent).path: text}).path)
    with pytest.raises(Problem, match=complaint):
        actions.init(project.find(repo.root), [agent], "local", dry_run=False, mcp=True)
    assert contents(repo.path) == before


def test_what_keeps_the_server_from_starting_is_named(repo, monkeypatch):
    register(repo.write({".claude/settings.json": '{"disabledMcpjsonServers": ["nosayso"]}'}), "claude")
    assert "disabledMcpjsonServers" in next(place(repo, "claude").faults(project.find(repo.root)))
    monkeypatch.setenv("PATH", repo.root)
    assert "not on PATH" in next(place(repo, "claude").faults(project.find(repo.root)))
