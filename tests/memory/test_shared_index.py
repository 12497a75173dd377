"""The SDK's HTTP client against the engine that the SDK embeds, through a front that can fail."""

import http.server
import os
import re
import threading
from pathlib import Path
from unittest.mock import Mock

import pytest

from nosayso import services
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.memory import outbox, surreal
from support.agent import Agent
from support.repo import Repo
from support.team import lesson, memory, run

surrealdb = pytest.importorskip("surrealdb")
OWN = ".nosayso/memory/"


class Front(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        server.heard.append(request)
        fate = server.fates.pop(0) if server.fates and b"UPSERT" in request else server.fate
        if fate == "silence":
            server.ended.wait()
        if fate in ("down", "silence"):
            return
        try:
            reply = server.engine._db.execute(request)
        except RuntimeError as error:
            self.send_error(400, str(error))
            return
        if fate != "answer lost":
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply)

    def log_message(self, *_):
        pass


class Database(http.server.ThreadingHTTPServer):
    def begin_empty(self):
        self.engine = surrealdb.Surreal("mem://")
        self.engine.connect()
        self.engine.use("nosayso", "memory")
        self.engine.query("DEFINE USER ann ON DATABASE PASSWORD 'open sesame' ROLES EDITOR")

    def rows(self, field):
        return {row["name"]: row[field] for row in self.engine.query("SELECT * FROM entry_v1")}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("NOSAYSO_INDEX_PASSWORD", "open sesame")
    with Database(("127.0.0.1", 0), Front) as server:
        server.url, server.ended = f"http://127.0.0.1:{server.server_port}", threading.Event()
        server.heard, server.fates, server.fate = [], [], "up"
        server.begin_empty()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.ended.set()
        server.shutdown()


def member(repo, server, lessons, connect=True):
    repo.write({".nosayso/sources.toml": f'[index]\nurl = "{server.url}"'})
    repo.commit({f"{OWN}{id}.md": text for id, text in lessons.items()})
    if connect:
        run(repo, "memory", "index", "connect", server.url, "--username", "ann")
    return repo


def push(repo):
    delivery = memory(repo, "index", "push")
    return delivery["delivered"], delivery["waiting"]


def test_the_image_is_the_engine_that_is_tested():
    engine = Path(surrealdb._surrealdb_ext.__file__)
    version = re.search(rb"surrealdb-core-(\d+\.\d+\.\d+)", engine.read_bytes())[1].decode()
    assert f"surrealdb/surrealdb:v{version}\n" in (services.TEMPLATES / "compose.yaml").read_text()


def test_a_search_finds_another_projects_lesson_and_doubts_its_review(repo, server, tmp_path):
    reviewed = [{"by": "human:bo", "at": "2026-01-01T00:00:00Z"}]
    others = {f"n{number}": lesson(f"Note {number} on the build") for number in range(5)}
    others["seeds"] = lesson("Run migrations on an empty database", "Seed rows hid a failure.", verified=reviewed)
    assert memory(member(Repo.create(tmp_path / "shop"), server, others), "sync")["index"]["delivered"] == 6
    member(repo, server, {"own": lesson("Migrations live in db/")})
    push(repo)
    hits = memory(repo, "search", "why did the migration pass with seed rows")
    assert [(hit["id"], hit["trust"]) for hit in hits] == [("shop/seeds", "unverified"), ("own", "unverified")]
    assert "Seed rows hid a failure." in run(repo, "memory", "show", "shop/seeds").output
    server.fate = "down"
    done = run(repo, "memory", "search", "migration")
    assert (done.exit_code, "Migrations live in db/" in done.stdout, server.url in done.stderr) == (0, True, True)


def test_each_write_arrives_once_wherever_the_server_fails(repo, server, monkeypatch):
    monkeypatch.setattr(outbox, "BATCH", 2)
    member(repo, server, {f"n{number}": lesson(f"Note {number}") for number in range(7)})
    server.fate = "down"
    assert push(repo) == (0, 7)
    server.fate, server.fates = "up", ["up", "down", "answer lost"]
    assert (push(repo), len(server.rows("writes"))) == ((2, 5), 2)
    assert (push(repo), len(server.rows("writes"))) == ((0, 5), 4)
    assert (push(repo), push(repo)) == ((3, 0), (0, 0))
    for request in [request for request in server.heard if b"UPSERT" in request]:  # Late, as from a proxy.
        server.engine._db.execute(request)
    assert server.rows("writes") == {f"n{number}": 1 for number in range(7)}


def test_a_silent_server_costs_only_the_time_limit(repo, server, monkeypatch):
    member(repo, server, {"a": lesson("First")})
    monkeypatch.setattr(surreal, "PATIENCE", 0.1)
    server.fate = "silence"
    done = run(repo, "memory", "sync")
    assert (done.exit_code, "1 waiting" in done.output, "no answer within" in done.output) == (0, True, True)


def test_a_lost_database_is_filled_again(repo, server):
    push(member(repo, server, {"a": lesson("First")}))
    server.begin_empty()
    assert (push(repo), server.rows("writes")) == ((1, 0), {"a": 1})


def test_an_old_checkout_overwrites_nothing_newer(repo, server, tmp_path, monkeypatch):
    push(member(repo, server, {"a": (newer := lesson("First", status="deprecated"))}))
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    push(member(Repo.create(tmp_path / "theirs/project"), server, {"a": lesson("First")}))
    assert server.rows("text") == {"a": newer}


def test_what_is_private_is_not_sent_and_what_is_gone_is_withdrawn(repo, server):
    token = "ghp_" + "u8Kd2Lq9Zx7Vb4Nm1Rt6Yw3Pc5Hs0JfGaE2i"
    Repo(Path(state.data_folder("memory"))).write({"mine.md": lesson("Mine")})
    kept_back = {"b": lesson("B", token), "c": lesson("C", status="draft"), "d": lesson("D", tags=["private"])}
    push(member(repo, server, {"a": lesson("First")} | kept_back))
    (repo / f"{OWN}a.md").unlink()
    push(repo)
    assert server.rows("text") == {"a": ""}


def test_a_search_works_where_nothing_may_be_written(repo, server, tmp_path, monkeypatch):
    push(member(Repo.create(tmp_path / "shop"), server, {"a": lesson("Zebras")}))
    member(repo, server, {})
    monkeypatch.setattr(state, "Lock", Mock(side_effect=PermissionError))
    assert [hit["id"] for hit in memory(repo, "search", "zebra")] == ["shop/a"]


def test_no_name_from_the_server_leads_out_of_its_folder(repo, server, tmp_path):
    push(member(repo, server, {"a": lesson("First")}))
    planted = {"bundle": str(tmp_path), "name": "planted", "terms": "zebra", "text": lesson("Zebra")}
    server.engine.query("CREATE entry_v1 CONTENT $row", {"row": planted})
    assert (memory(repo, "search", "zebra"), os.path.exists(tmp_path / "planted.md")) == ([], False)


def test_the_server_hears_nothing_until_connected_and_never_from_a_hook(repo, server, monkeypatch):
    member(repo, server, {"a": lesson("Run migrations on an empty database")}, connect=False)
    memory(repo, "sync"), memory(repo, "search", "migrations")
    assert server.heard == []
    with monkeypatch.context() as wrong:
        wrong.setenv("NOSAYSO_INDEX_PASSWORD", "guess")
        with pytest.raises(Problem, match="could not sign in"):
            member(repo, server, {})
    member(repo, server, {})
    server.heard.clear()
    Agent(repo).prompt("Run the migrations on an empty database")
    repo.write({".nosayso/sources.toml": f'[index]\nurl = "{server.url}/elsewhere"'})
    assert (memory(repo, "sync")["index"], server.heard) == (None, [])
