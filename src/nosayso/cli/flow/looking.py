"""The commands that only read."""

from __future__ import annotations

import click

from nosayso.cli.shared import answer, here, json_option, print_json
from nosayso.flow import report, routes, store
from nosayso.flow.status import BEGIN, status
from nosayso.kernel.errors import Problem
from nosayso.kernel.render import inert
from nosayso.kernel.render.columns import columns
from nosayso.work import flows


@click.command("status")
@click.option("--all", "everything", is_flag=True, help="Also those that have ended.")
@json_option
def show_status(everything: bool, as_json: bool) -> None:
    """Show where each flow stands, and the next step."""
    found = status(here(), everything)
    answer(as_json, found, found.text)


@click.command("report")
@click.argument("name", default="", metavar="[FLOW]")
@json_option
def time_report(name: str, as_json: bool) -> None:
    """Show where the time went, and where it was lost."""
    project = here()
    every = store.load(project, ended=True)
    latest = max(every, key=lambda flow: flow.last_order, default=None)
    if not (flow := store.named(project, name) if name else flows.active(every) or latest):
        raise Problem(f"this project has had no flow. {BEGIN}")
    if as_json:
        print_json({"flow": flow.name, "steps": report.spent(flow), "departures": report.departures(flow)})
    else:
        click.echo(inert(report.time_text(flow)))


@click.command("routes")
@json_option
def list_routes(as_json: bool) -> None:
    """List the routes, and check the project's own."""
    project = here()
    known = [routes.load(project, name) for name in routes.files(project)]
    if as_json:
        print_json(known)
        return
    for route in known:
        rows = (
            (f"{size}{'*' * (size == route.size)}", " → ".join(s.name for s in route.stages_for(size)))
            for size in routes.SIZES
        )
        click.echo(inert(f"{route.name}: {route.about}\n  " + columns(rows).replace("\n", "\n  ")))
    click.echo("* unless the intent's words or --size say otherwise")


COMMANDS = (show_status, time_report, list_routes)
