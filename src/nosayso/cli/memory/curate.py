from __future__ import annotations

import click

from nosayso.cli.memory.plans import offer, publish_option
from nosayso.cli.shared import dry_run_option, here, json_option
from nosayso.memory import team


@click.command()
@click.option("--judge", is_flag=True, help="Also ask the judge of `review` whether similar entries teach the same.")
@publish_option
@dry_run_option
@json_option
def command(judge: bool, publish: bool, dry_run: bool, as_json: bool) -> None:
    """In a team's repository: take in the harvest, merge duplicates, and prepare the pull request."""
    project, is_same = here(), None
    if judge:
        from nosayso.review.questions import Asker

        is_same = Asker.of(project).teach_the_same
    offer(team.curate(project, is_same), publish, dry_run, as_json)
