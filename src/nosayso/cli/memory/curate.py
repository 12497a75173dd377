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
    """In a team's repository: take in the harvest, merge duplicates, and prepare the pull request."""
    offer(team.curate(here()), publish, dry_run, as_json)
