import http.server
import os
import socket
import threading
import time
from pathlib import Path

import pytest

from nosayso.kernel import git, process, project, state
from nosayso.memory import refresh, registry, sync
from nosayso.memory.bundle import Bundle
from support.agent import Agent, Reply
from support.repo import Repo, posix_only
from support.team import declare, lesson, memory, run, team_of


@pytest.fixture
def team(repo):
    return team_of(repo, {"a.md": lesson("First"), "b.md": lesson("Second"), "c.md": lesson("Third")})


def synced(repo, *arguments, name="acme"):
    return next(row for row in memory(repo, "sync", *arguments)["sources"] if row["name"] == name)


def source(repo, name="acme"):
    return registry.named(project.find(repo.root), name)


def titles(repo, name="acme"):
    return [entry.title for entry in Bundle(source(repo, name).folder).entries()]


def test_it_clones_then_fast_forwards_and_says_what_is_new(repo, team):
    assert synced(repo)["news"]["new"] == 3
    team.commit({"a.md": lesson("First", status="deprecated"), "b.md": lesson("Two"), "d.md": lesson("Fourth")})
    told = run(repo, "memory", "sync").output
    assert "1 new, 1 changed, 1 deprecated" in told
    assert "Fourth" in told
    assert "nothing new" in run(repo, "memory", "sync").output
    assert (synced(repo, "--check")["commit"], len(titles(repo))) == (team.git("rev-parse", "HEAD"), 4)


def test_a_repository_may_keep_its_bundle_where_a_project_does_and_begin_empty(repo):
    team = Repo.create(repo.path.parent / "team")
    declare(repo, acme={"url": team.root})
    assert synced(repo)["status"] == "current"
    team.commit({"README.md": "Ours", ".nosayso/memory/a.md": lesson("First")})
    assert synced(repo)["news"]["entries"] == [{"id": "a", "kind": "new", "title": "First"}]
    team.commit({"docs/x.md": "More", ".nosayso/memory/b.md": lesson("Second")})
    assert synced(repo)["news"]["entries"] == [{"id": "b", "kind": "new", "title": "Second"}]


def test_offline_the_last_copy_serves(repo, team):
    first = synced(repo)
    team.path.rename(team.path.with_name("gone"))
    row = synced(repo, "--reset")
    assert (row["status"], row["commit"], row["fetched"]) == ("offline", first["commit"], first["fetched"])
    assert titles(repo) == ["First", "Second", "Third"]
    assert sync.receipt(project.find(repo.root)).faults == []


def test_a_rewritten_remote_is_followed_only_when_asked(repo, team):
    synced(repo)
    team.git("rm", "-q", "b.md", "c.md")
    team.git("commit", "-q", "--amend", "-m", "Rewritten")
    assert (synced(repo)["status"], len(titles(repo))) == ("diverged", 3)
    assert (synced(repo, "--reset")["status"], titles(repo)) == ("current", ["First"])


@pytest.mark.parametrize("damage", ["lock", "half a clone", "no HEAD"])
def test_what_a_kill_leaves_is_mended(repo, team, damage, home):
    outer = Repo.create(home).commit({"notes": "committed"}).write({"notes": "the person's"})
    synced(repo)
    copy = Repo(Path(source(repo).checkout)).write({"a.md": "---\nty", "stray.md": lesson("Stray")})
    if damage == "lock":
        copy.write({".git/index.lock": "", ".git/refs/remotes/origin/main.lock": ""})
    elif damage == "half a clone":
        (copy / ".git").rename(f"{copy.root}.draft-nosayso")
    else:
        (copy / ".git/HEAD").unlink()
    team.commit({"d.md": lesson("Fourth")})
    assert (synced(repo)["status"], titles(repo)) == ("current", ["First", "Second", "Third", "Fourth"])
    assert (outer / "notes").read_text() == "the person's"


def test_a_silent_remote_costs_only_the_time_limit(repo):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        declare(repo, acme={"url": f"git://127.0.0.1:{silent.getsockname()[1]}/x", "required": True})
        done = run(repo, "memory", "sync", "--timeout", "0.3")
    assert done.exit_code == 1
    assert "no answer within the time limit" in done.output
    assert "`acme` is required" in done.output
    assert not os.path.exists(source(repo).checkout)


@posix_only
def test_it_never_asks_for_a_password(repo, tmp_path, monkeypatch):
    class Locked(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    asker = tmp_path / "ask"
    asker.write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    asker.chmod(0o755)
    for name, value in {"GIT_ASKPASS": str(asker), "SSH_ASKPASS": str(asker), "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    with http.server.HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        declare(repo, acme={"url": f"http://127.0.0.1:{server.server_port}/x"})
        assert "prompts disabled" in synced(repo)["cause"]
    assert not (tmp_path / "asked").exists()


@posix_only
def test_nothing_of_the_remote_is_run_or_followed(repo, team, home, tmp_path):
    marker, outside = tmp_path / "ran", Repo.create(tmp_path / "outside").commit({"x.md": lesson("Outside")})
    script = f"#!/bin/sh\ntouch {marker}\n"
    hooks = {f"hooks/{name}": script for name in ("post-checkout", "post-merge", "reference-transaction", "pre-push")}
    team.write(hooks | {".gitattributes": "*.md filter=x"})
    for name in hooks:
        (team / name).chmod(0o755)
    (team / "link.md").symlink_to(outside / "x.md")
    (team / ".nosayso").mkdir()
    (team / ".nosayso/memory").symlink_to(outside.path)
    team.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", outside.root, "sub")
    team.commit()
    own = f'[core]\nhooksPath=hooks\n[filter "x"]\nsmudge=touch {marker}\n[submodule]\nrecurse=true\n'
    (home / ".gitconfig").write_text(own + '[protocol "file"]\nallow=always\n')
    assert synced(repo)["status"] == "current"
    team.write({"d.md": lesson("Fourth")}).git("add", "d.md")
    team.git("-c", "core.hooksPath=/dev/null", "commit", "-qm", "More")
    assert (synced(repo)["status"], titles(repo)) == ("current", ["First", "Second", "Third", "Fourth"])
    Repo(Path(source(repo).checkout)).git("push", "-q", "origin", "HEAD:refs/heads/proposed")
    assert os.listdir(os.path.join(source(repo).checkout, "sub")) == []
    assert not marker.exists()


def test_the_persons_own_bundle_loses_nothing_and_is_never_pushed(repo, tmp_path):
    remote = Repo.create(tmp_path / "mine").commit({"a.md": lesson("Remote")})
    own = Repo(Path(state.data_folder("memory"))).write({"b.md": lesson("Local")})
    declare(None, personal={"url": remote.root})
    assert (synced(repo, name="personal")["uncommitted"], titles(repo, "personal")) == (1, ["Remote", "Local"])
    remote.commit({"c.md": lesson("Later")})
    assert synced(repo, name="personal")["news"]["new"] == 1
    own.commit()
    before = remote.commit({"d.md": lesson("Apart")}).git("for-each-ref")
    row = synced(repo, "--reset", name="personal")
    assert (row["status"], row["unpushed"], row["uncommitted"]) == ("diverged", 1, 0)
    assert (titles(repo, "personal"), remote.git("for-each-ref")) == (["Remote", "Local", "Later"], before)


def test_a_gate_needs_no_sync_without_a_team(repo):
    head = repo.commit().git("rev-parse", "HEAD")
    receipt = sync.receipt(project.find(repo.root))
    assert receipt.faults == []
    assert ("project", head, "local") in [(row.name, row.commit, row.status) for row in receipt.sources]


def test_a_gate_needs_a_fresh_receipt_of_the_very_source(repo, team):
    found = project.find(repo.root)
    assert "not been synced yet" in sync.receipt(found).faults[0]
    synced(repo)
    assert sync.receipt(found).faults == []
    assert "not been synced lately" in sync.receipt(found, within=0).faults[0]
    declare(repo, acme={"url": team.root, "branch": "other"})
    assert run(repo, "memory", "sync", "--check").exit_code == 1


def test_a_session_refreshes_only_what_somebody_has_synced_in_this_repository(repo, team, tmp_path):
    found, start = project.find(repo.root), lambda: Agent(repo).fire("SessionStart", source="startup")
    assert "`nosayso memory sync` fetches" in start().receipt
    assert not os.path.exists(state.data_folder("copies"))
    synced(repo)
    team.commit({"d.md": lesson("Fourth")})
    stranger = Repo.create(tmp_path / "stranger").commit({"x.md": lesson("Strange")})
    declare(repo, "sources.local.toml", stranger={"url": stranger.root})
    os.utime(found.shared_state(refresh.RECEIPT), (0, 0))
    assert start().advice == ""
    deadline = time.monotonic() + 60
    while not os.path.exists(found.shared_state(refresh.NEWS)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not os.path.exists(source(repo, "stranger").checkout)
    (repo / ".nosayso/sources.local.toml").unlink()
    assert "acme: 1 new" in start().receipt
    assert start() == Reply()


def test_news_adds_up_until_it_is_told(repo, team):
    found = project.find(repo.root)
    synced(repo)
    for name in "de":
        team.commit({f"{name}.md": lesson(name)})
        sync.sync(found, unasked=True)
    assert (synced(repo)["news"]["new"], synced(repo)["news"]["new"]) == (2, 0)


def test_a_copy_goes_once_no_project_has_synced_it_for_long(repo, team):
    synced(repo)
    checkout = source(repo).checkout
    os.utime(os.path.join(checkout, ".git"), (0, 0))
    team.path.rename(team.path.with_name("gone"))
    assert (synced(repo)["status"], len(titles(repo))) == ("offline", 3)
    os.utime(os.path.join(checkout, ".git"), (0, 0))
    declare(repo, "sources.local.toml", acme={"enabled": False})
    assert "Add it to .gitignore" in run(repo, "memory", "sync").stderr
    assert not os.path.exists(checkout)


def test_an_agent_cannot_write_in_a_teams_copy(repo, team):
    synced(repo)
    file = os.path.join(source(repo).folder, "forged.md")
    assert "only by pull request" in Agent(repo).begin("Write", file_path=file, content=lesson("Forged")).block


def test_git_is_started_with_no_shell_which_on_windows_would_look_in_the_copy(repo, team, monkeypatch):
    started, call = [], process.call
    monkeypatch.setattr(process, "call", lambda command, *rest: started.append(command[0]) or call(command, *rest))
    assert [synced(repo)["status"] for _ in ("clone", "fetch")] == ["current"] * 2
    assert started == [git.program()] * 2
