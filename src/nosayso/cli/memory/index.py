from __future__ import annotations

import os
import sys

import click

from nosayso import services
from nosayso.cli import InOrder
from nosayso.cli.shared import answer, dry_run_option, here, json_option
from nosayso.cli.terminal import is_terminal
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line, plural
from nosayso.memory import registry
from nosayso.memory.shared_index import Delivery, SharedIndex

PASSWORD = "NOSAYSO_INDEX_PASSWORD"


@click.group(cls=InOrder)
def command() -> None:
    """Share an index in SurrealDB, so that `memory search` also finds what the team's other projects have learned."""


@command.command()
@click.argument("url")
@click.option(
    "--username",
    "user",
    default="",
    metavar="NAME",
    help="Who signs in. Not needed for the server of `nosayso services`.",
)
@json_option
def connect(url: str, user: str, as_json: bool) -> None:
    """Agree to send lessons and searches to the server at URL.

    The lessons are this project's, and the registry must name the server.
    The password is asked for, or taken from NOSAYSO_INDEX_PASSWORD, and kept in your data folder.
    """
    registry.checked(here())
    index = SharedIndex(here())
    if url.rstrip("/") != index.url:
        named = f"names {index.url}" if index.url else "names no server"
        raise Problem(f'the registry {named}. Put `url = "{one_line(url)}"` under [index] in .nosayso/sources.toml.')
    own = services.settings(services.SURREALDB) if index.url == services.SURREALDB.url and not user else {}
    user, password = user or own.get("SURREAL_USER", ""), own.get("SURREAL_PASS") or os.environ.get(PASSWORD)
    if not user or not (password or is_terminal(sys.stdin)):
        raise Problem(f"say who signs in, with --username. Without a terminal, put the password in {PASSWORD}.")
    index.connect(user, password or click.prompt("Password", hide_input=True, err=True))
    done = f"Connected to {index.url}. `nosayso memory sync` now sends it the project's and the team's entries."
    answer(as_json, {"url": index.url, "connected": True}, done)


@command.command()
@dry_run_option
@json_option
def push(dry_run: bool, as_json: bool) -> None:
    """Send what has changed, as `memory sync` does. While the server is down, it waits in an outbox."""
    index = SharedIndex(here())
    if not index.is_connected:
        raise Problem(f"no index is connected here. Run `nosayso memory index connect {index.url or 'URL'}`.")
    delivery = index.push(dry_run)
    answer(as_json, delivery, told(delivery))
    sys.exit(2 if delivery.cause else 0)


@command.command()
@json_option
def disconnect(as_json: bool) -> None:
    """Forget the password and the outbox. What the server has, it keeps."""
    index = SharedIndex(here())
    index.disconnect()
    answer(as_json, {"url": index.url, "connected": False}, "Nothing more is sent from this repository.")


def told(delivery: Delivery) -> str:
    line = f"Shared index: {plural(delivery.delivered, 'write')} delivered, {delivery.waiting:,} waiting."
    return "\n".join([line, *(f"! {one_line(text, 400)}" for text in (delivery.cause, *delivery.skipped) if text)])
