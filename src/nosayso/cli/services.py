from __future__ import annotations

import click

from nosayso import services
from nosayso.cli import InOrder
from nosayso.cli.shared import answer, dry_run_option, json_option, limit_option
from nosayso.kernel.render.columns import columns

names_argument = click.argument("names", nargs=-1, type=click.Choice(list(services.SERVICES), case_sensitive=False))


@click.group(cls=InOrder)
def command() -> None:
    """Run the optional services in Docker, on loopback only: SurrealDB and the liter-llm gateway."""


@command.command()
@names_argument
@dry_run_option
@json_option
def up(names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Start the services, or those named. The first time, write their Compose file and their secrets."""
    if dry_run:
        files, starting = list(services.planned_files()), list(names or services.SERVICES)
        lines = [*(f"Would write {file}" for file in files), f"Would start {' and '.join(starting)}."]
        answer(as_json, {"files": files, "services": starting}, "\n".join(lines))
        return
    services.compose_command()  # Without Compose, nothing is written.
    services.prepare()
    services.compose(["up", "--detach", "--wait", *names])
    _show(as_json, f"Their settings and secrets are in {services.folder()}.")


@command.command()
@names_argument
@json_option
def down(names: tuple[str, ...], as_json: bool) -> None:
    """Stop the services, or those named. Their data stays."""
    services.compose(["down", *names])
    _show(as_json)


@command.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether each is up, down or not installed."""
    _show(as_json)


@command.command()
@names_argument
@click.option("--follow", "-f", is_flag=True, help="Go on printing.")
@limit_option("Lines from the end of each log.", 100, least=0)
def logs(names: tuple[str, ...], follow: bool, limit: int) -> None:
    """Print what the services have logged."""
    services.compose(["logs", f"--tail={limit}", *(["--follow"] if follow else []), *names])


def _show(as_json: bool, *remarks: str) -> None:
    statuses = services.statuses()
    table = columns((one["name"], one["status"], one["url"]) for one in statuses)
    answer(as_json, statuses, "\n".join([table, *remarks]))
