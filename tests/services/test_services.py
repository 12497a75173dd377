import http.server
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from nosayso import services
from nosayso.kernel.errors import Problem
from support.repo import Repo, needs, posix_only
from support.team import run


@needs("docker-compose")
def test_compose_accepts_the_file_and_it_is_pinned_private_and_bounded():
    services.prepare()
    config = json.loads(subprocess.check_output([*services.compose_command(), "config", "--format", "json"]))
    assert config["services"].keys() == services.SERVICES.keys()
    for name, service in config["services"].items():
        (port,) = service["ports"]
        assert f"http://{port['host_ip']}:{port['published']}" == services.SERVICES[name].url
        assert service["image"].rpartition(":v")[2].count(".") == 2
        assert int(service["deploy"]["resources"]["limits"]["memory"]) <= 1 << 30
        assert service["environment"] == services.settings(services.SERVICES[name])


def test_secrets_are_made_once_and_git_cannot_pick_them_up(home):
    services.prepare()
    password = services.settings(services.SURREALDB)["SURREAL_PASS"]
    Path(services.folder("gateway.toml")).write_text("# Mine")
    services.prepare()
    assert (services.settings(services.SURREALDB)["SURREAL_PASS"], len(password)) == (password, 48)
    assert Path(services.folder("gateway.toml")).read_text() == "# Mine"
    assert Repo.create(home).commit().git("ls-files") == ""
    assert sys.platform == "win32" or os.stat(services.folder("gateway.env")).st_mode & 0o077 == 0


def test_without_compose_nothing_is_written(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "Would write" in run(repo, "services", "up", "--dry-run").output
    with pytest.raises(Problem, match="Docker Compose is not on PATH"):
        run(repo, "services", "up")
    assert not os.path.exists(services.folder())


@posix_only
def test_each_command_is_one_of_composes(repo, tmp_path, monkeypatch):
    (tmp_path / "docker").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\n')
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(services, "status", lambda _: "down")
    for arguments in (["up", "gateway"], ["logs", "-f"], ["down"]):
        run(repo, "services", *arguments)
    calls = [line.partition("compose.yaml ")[2] for line in (tmp_path / "calls").read_text().splitlines()]
    assert list(filter(None, calls)) == ["up --detach --wait gateway", "logs --tail=100 --follow", "down"]


def test_doctor_reports_them_and_never_as_a_fault(repo, monkeypatch):
    class Healthy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/health" else 503)
            self.end_headers()

    before = json.loads(run(repo, "doctor", "--json").output)
    assert [one["status"] for one in before["services"]] == ["not installed"] * 2
    services.prepare()
    with http.server.HTTPServer(("127.0.0.1", 0), Healthy) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(services, "SERVICES", {k: one.replace(url=url) for k, one in services.SERVICES.items()})
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        assert "Optional services: surrealdb up, gateway down" in run(repo, "doctor").output
        server.shutdown()
    after = json.loads(run(repo, "doctor", "--json").output)
    assert ([one["status"] for one in after["services"]], after["faults"]) == (["down"] * 2, before["faults"])
