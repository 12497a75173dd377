"""How the commands of the team's log show a plan, and offer it."""

from __future__ import annotations

import click

from nosayso.cli.shared import print_json
from nosayso.kernel.finding import one_line
from nosayso.kernel.process import quote
from nosayso.kernel.render.columns import columns
from nosayso.memory.team import Plan

publish_option = click.option("--publish", is_flag=True, help="Push the branch, and open the pull request with `gh`.")


def offer(plan: Plan, publish: bool, dry_run: bool, as_json: bool) -> None:
    proposal = plan.propose(publish) if plan.steps and not dry_run else None
    if as_json:
        steps = [step.fields() | {"id": step.entry.id, "entry": step.entry.document.text} for step in plan.steps]
        print_json({"steps": steps, "skipped": plan.skipped, "repository": plan.repository.root, "proposal": proposal})
        return
    click.echo(columns((step.verb, step.entry.id, step.why) for step in plan.steps) or f"Nothing to {plan.job}.")
    for skipped in plan.skipped:
        click.echo(f"! {one_line(skipped, 400)}")
    if proposal and proposal.url:
        click.echo(f"Opened {proposal.url}")
    elif proposal:
        push = f"git -C {quote(plan.repository.root)} push origin {proposal.branch}"
        click.echo(f"The branch is ready, and nothing has been sent. To send it:\n  {push}")
        click.echo(f"The pull request's text is in {proposal.text_file}.")
