from __future__ import annotations

import click

from nosayso.cli.memory.plans import offer, publish_option
from nosayso.cli.memory.shared import bundle_option, find_entry
from nosayso.cli.shared import dry_run_option, here, json_option
from nosayso.kernel.errors import Problem
from nosayso.kernel.render import inert
from nosayso.memory import registry, team


@click.command()
@click.argument("id")
@click.option("--to", default="", metavar="NAME", help="Which team's log, if there are several.")
@bundle_option
@publish_option
@dry_run_option
@json_option
def command(id: str, to: str, bundle: str | None, publish: bool, dry_run: bool, as_json: bool) -> None:
    """Propose one entry for a team's log, on a branch. A secret is refused, and private paths are cut out."""
    project = here()
    teams = {source.name: source for source in registry.checked(project) if source.tier == "team"}
    if not teams:
        raise Problem("this project has no team's log. Give a [sources.NAME] its `url`, in .nosayso/sources.toml.")
    if not (target := teams.get(to.lower()) if to or len(teams) > 1 else next(iter(teams.values()))):
        raise Problem(f"say which team's log is meant, with --to: {', '.join(teams)}.")
    plan = team.share(project, find_entry(id, bundle)[1], target)
    if plan.steps and not as_json:
        click.echo(inert(plan.steps[0].entry.document.text))
    offer(plan, publish, dry_run, as_json)
