from __future__ import annotations

import click

from nosayso.cli.memory.plans import offer
from nosayso.cli.memory.sync import timeout_option
from nosayso.cli.shared import here, json_option
from nosayso.memory import team


@click.command()
@timeout_option
@json_option
def command(seconds: float, as_json: bool) -> None:
    """In a team's repository: fetch the projects that it lists, and say which of their lessons it lacks."""
    plan = team.harvest(here(), seconds)
    offer(plan, publish=False, dry_run=True, as_json=as_json)
    if plan.steps and not as_json:
        click.echo("`nosayso memory curate` proposes them.")
