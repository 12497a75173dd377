"""The two optional services, SurrealDB and the liter-llm gateway, in one Compose file. Nothing else needs them."""

from __future__ import annotations

import os
import secrets
import subprocess
from collections.abc import Sequence
from pathlib import Path

from nosayso.kernel import process, state
from nosayso.kernel.encodings import as_text
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Record

TEMPLATES = Path(__file__).parent
PATIENCE = 0.5
"""Seconds for a service on this machine to answer."""


class Service(Record):
    name: str
    url: str
    health: str
    """The path that answers without a key."""


SURREALDB = Service("surrealdb", "http://127.0.0.1:28000", "/health")
GATEWAY = Service("gateway", "http://127.0.0.1:4000", "/health/liveness")
SERVICES = {service.name: service for service in (SURREALDB, GATEWAY)}


def folder(*parts: str) -> str:
    return state.config_folder("services", *parts)


def is_set_up() -> bool:
    return os.path.exists(folder("compose.yaml"))


def status(service: Service) -> str:
    """`up`, `down` or `not installed`. Docker is not asked, as it can take seconds to say that it is not running."""
    if not is_set_up():
        return "not installed"
    from http.client import HTTPConnection, HTTPException

    connection = HTTPConnection(service.url.removeprefix("http://"), timeout=PATIENCE)
    try:
        connection.request("GET", service.health)
        return "up" if connection.getresponse().status == 200 else "down"
    except (OSError, HTTPException):
        return "down"
    finally:
        connection.close()


def statuses() -> list[dict[str, str]]:
    return [{"name": name, "url": service.url, "status": status(service)} for name, service in SERVICES.items()]


def planned_files() -> dict[str, bytes]:
    """What `prepare` would write, in order. The secrets are made once, and the gateway's models are the person's."""
    once = {
        ".gitignore": b"*\n",  # Many people keep their config folder in git.
        "surrealdb.env": f"SURREAL_USER=nosayso\nSURREAL_PASS={secrets.token_hex(24)}\n".encode(),
        "gateway.env": f"LITER_LLM_MASTER_KEY=sk-{secrets.token_hex(24)}\n".encode(),
        "gateway.toml": (TEMPLATES / "gateway.toml").read_bytes(),
    }
    files = {folder(name): content for name, content in once.items() if not os.path.exists(folder(name))}
    compose = (TEMPLATES / "compose.yaml").read_bytes()
    return files if state.read(folder("compose.yaml")) == compose else files | {folder("compose.yaml"): compose}


def prepare() -> None:
    for file, content in planned_files().items():
        state.write(file, content)
    os.chmod(folder("gateway.toml"), 0o644)  # The container reads it as another user. The folder stays private.


def settings(service: Service) -> dict[str, str]:
    """The variables in a service's file of secrets."""
    lines = as_text(state.read(folder(f"{service.name}.env")) or b"").splitlines()
    pairs = (line.partition("=") for line in lines if "=" in line and not line.lstrip().startswith("#"))
    return {name.strip(): value.strip().strip("\"'") for name, _, value in pairs}


def compose_command() -> list[str]:
    """Compose comes as a plugin of Docker's, or as a program of its own."""
    docker, alone = process.which("docker"), process.which("docker-compose")
    if docker and subprocess.run([docker, "compose", "version"], capture_output=True).returncode == 0:
        program = [docker, "compose"]
    elif alone:
        program = [alone]
    else:
        raise Problem("Docker Compose is not on PATH. Install it, or do without: nothing in nosayso needs a service.")
    files = [folder("compose.yaml"), *filter(os.path.exists, [folder("compose.override.yaml")])]
    return [*program, "--project-name", "nosayso", *(word for file in files for word in ("--file", file))]


def compose(arguments: Sequence[str]) -> None:
    """Its output goes to the terminal."""
    if not is_set_up():
        raise Problem("the services are not installed. `nosayso services up` installs them.")
    if subprocess.run([*compose_command(), *arguments], cwd=folder(), stdin=subprocess.DEVNULL).returncode:
        raise Problem(f"`docker compose {arguments[0]}` failed, as it says above. Check that Docker is running.")
