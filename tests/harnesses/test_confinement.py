"""How each agent's sandbox is seen. Entering one takes the real agent: see tests/agents."""

import json
import tempfile

import pytest

from nosayso.harnesses.claude import confinement as claude
from nosayso.harnesses.codex import confinement as codex
from nosayso.harnesses.codex.enter import with_copy
from nosayso.kernel.event import Event
from support.repo import Repo, posix_only

ON, OFF = '{"sandbox": {"enabled": true}}', '{"sandbox": {"enabled": false}}'
USER, PROJECT, LOCAL = "../user/settings.json", ".claude/settings.json", ".claude/settings.local.json"
MANAGED = "../managed/managed-settings.json"


def stop(repo, *rows):
    file = repo / "../transcript.jsonl"
    file.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
    return Event("stop", "agent", "s1", 0, repo.root, transcript=str(file))


@pytest.fixture(autouse=True)
def _own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "user"))
    monkeypatch.setattr(claude, "MANAGED", {claude.sys.platform: str(tmp_path / "managed")})


@pytest.mark.parametrize(
    ("files", "confined"),
    [
        ({}, False),
        ({USER: ON}, True),
        ({PROJECT: f"\ufeff{ON}\r\n"}, True),
        ({USER: ON, LOCAL: OFF}, False),
        ({USER: ON, LOCAL: '{"sandbox": {"network": {}}}'}, True),
        ({MANAGED: ON, LOCAL: OFF}, True),
        ({MANAGED: OFF, "../managed/managed-settings.d/10.json": ON}, True),
        ({PROJECT: ON[:-1]}, True),
        ({PROJECT: '{"sandbox": true}'}, True),
        ({PROJECT: '{"model": '}, False),
        ({PROJECT: ""}, False),
    ],
)
def test_claudes_strongest_setting_decides_and_doubt_confines(repo, files, confined):
    sandbox = claude.find(stop(repo.write(files)), repo.root)
    assert bool(sandbox) == confined
    assert not (sandbox and sandbox.enter)


def test_claudes_local_settings_hold_in_a_subfolder(repo):
    assert claude.find(stop(repo.write({LOCAL: ON})), Repo(repo / "src").root)


def test_claudes_last_notice_to_the_model_confines_whatever_the_files_say(repo):
    told, lifted = ({"attachment": {"type": "sandbox_instructions", "content": text}} for text in ("## Sandbox", ""))
    assert claude.find(stop(repo.write({LOCAL: OFF}), lifted, told), repo.root)
    assert not claude.find(stop(repo, told, lifted), repo.root)
    assert not claude.find(stop(repo, {"text": json.dumps(told, separators=(",", ":"))}), repo.root)


def entry(place, access):
    path = {"type": "path", "path": place} if "/" in place else {"type": "special", "value": {"kind": place}}
    return {"path": path, "access": access}


def profile(*entries):
    return {"type": "managed", "file_system": {"type": "restricted", "entries": [*entries]}, "network": "restricted"}


def turn(**payload):
    return {"type": "turn_context", "payload": payload}


FREE = turn(permission_profile={"type": "disabled"})
READ_ONLY = turn(permission_profile=profile(entry("root", "read")))


@pytest.mark.parametrize(
    ("rows", "found"),
    [
        ([FREE], None),
        ([READ_ONLY, FREE], None),
        ([turn(permission_profile={"type": "external"})], None),
        ([turn(sandbox_policy={"type": "danger-full-access"})], None),
        ([FREE, READ_ONLY], codex.CLOSED),
        ([turn(sandbox_policy={"type": "workspace-write"})], codex.CLOSED),
        ([turn(permission_profile={"type": "a new kind"})], codex.CLOSED),
        ([turn(permission_profile=None)], codex.CLOSED),
        ([], codex.CLOSED),
    ],
)
def test_codexs_last_turn_decides_and_doubt_confines(repo, rows, found):
    assert codex.find(stop(repo, *rows), repo.root) == found


@posix_only
def test_checks_need_a_profile_that_already_lets_them_write():
    temp, project = entry(tempfile.gettempdir(), "write"), entry("/srv/app", "write")
    assert codex.can_check(profile(entry("root", "read"), temp, project, entry("/srv/app/.git", "read")), "/srv/app")
    assert not codex.can_check(profile(temp, entry("/srv/app/src", "write")), "/srv/app")
    assert not codex.can_check(profile(temp, entry("/srv", "write"), entry("/srv/app", "read")), "/srv/app")
    assert not codex.can_check(profile(project), "/srv/app")
    pattern = {"path": {"type": "glob_pattern", "pattern": "**/.env"}, "access": "deny"}
    assert not codex.can_check(profile(temp, project, pattern), "/srv/app")


@posix_only
def test_a_copy_is_as_protected_as_the_project():
    entries = [entry("root", "read"), entry("/srv/app", "write"), entry("/srv/app/keys", "deny"), entry("/opt", "read")]
    twins = [entry("/copy", "write"), entry("/copy/keys", "deny")]
    assert with_copy(profile(*entries), "/srv/app", "/copy") == profile(*entries, *twins)
