from __future__ import annotations

import click

from nosayso.cli.memory.plans import offer, publish_option
from nosayso.cli.shared import dry_run_option, here, json_option
from nosayso.memory import team


@click.command()
@publish_option
@dry_run_option
@json_option
def command(publish: bool, dry_run: bool, as_json: bool) -> None:
    """In a team's repository: propose deprecating the entries that have expired. None is deleted."""
    offer(team.prune(here()), publish, dry_run, as_json)
