from __future__ import annotations

import click

from nosayso.cli.archive import put_away
from nosayso.cli.shared import dry_run_option, json_option, project_here


@click.command()
@dry_run_option
@json_option
def command(dry_run: bool, as_json: bool) -> None:
    """Put away this working tree's runs, snapshots, hand-offs, flows and progress log.

    The config, rules, memory and hooks stay. `nosayso archive --restore` brings the rest back.
    """
    put_away(project_here(), "reset", dry_run, as_json)
