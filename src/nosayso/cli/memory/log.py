from __future__ import annotations

import time

import click

from nosayso.cli.shared import here, json_option, print_json
from nosayso.kernel.finding import one_line
from nosayso.memory import distil, recorder


@click.command()
@click.option("--all", "archived", is_flag=True, help="With the archived events.")
@json_option
def command(archived: bool, as_json: bool) -> None:
    """Print the progress log, oldest first."""
    problems: list[str] = []
    events = recorder.events(here(), problems, archived)
    if as_json:
        print_json([event.document() for event in events])
    elif not events:
        click.echo("The log is empty. `nosayso memory record` adds to it.")
    for event in [] if as_json else events:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(event.time))
        click.echo(
            "\n    ".join([f"{when}  {event.subject}: {event.status.replace('_', ' ')}", *distil.account(event)])
        )
    for problem in problems:
        click.echo(f"Skipped {one_line(problem, 400)}", err=True)
