"""What the commands have in common."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from nosayso.kernel import project, state

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
sign_option = click.option(
    "--sign", type=click.Path(exists=True, dir_okay=False), metavar="KEY", help="Sign the statement with this SSH key."
)


def here() -> project.Project:
    return project.find(os.getcwd())


def is_unattended() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


@contextmanager
def writable_state(home: project.Project) -> Iterator[None]:
    """An agent may run a command in a sandbox that keeps it out of the state folder."""
    try:
        state.write(home.state("writable"), b"")
    except OSError:
        with tempfile.TemporaryDirectory(prefix="nosayso-") as state.pinned:
            yield
    else:
        yield


def write_output(file: str, text: str) -> None:
    """To a file, or for "-" to standard output."""
    if file == "-":
        click.echo(text)
    else:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_bytes(f"{text}\n".encode())


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=lambda record: record.fields()))
