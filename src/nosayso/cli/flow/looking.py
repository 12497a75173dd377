"""The commands that only read."""

from __future__ import annotations

import click

from nosayso.cli.shared import here, json_option, print_json
from nosayso.flow import report, routes, store
from nosayso.flow.run import Run
from nosayso.flow.waypoint import waypoint
from nosayso.kernel.errors import Problem
from nosayso.kernel.render import inert
from nosayso.kernel.render.columns import columns
from nosayso.work import flows

NONE = 'Begin one with `nosayso flow start "INTENT"`.'


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also those that have ended.")
@json_option
def status(everything: bool, as_json: bool) -> None:
    """Show where each flow stands, and the next step."""
    project = here()
    every, run = store.load(project, ended=True), Run.active(project)
    names = {flow.name for flow in every}
    tops = (flow for flow in every if flow.start.get("parent") not in names and (everything or not flow.has_ended))
    standings, point = [report.standing(flow, every) for flow in tops], run and waypoint(run)
    if as_json:
        print_json({"flows": standings, "waypoint": point})
        return
    lines = [line for one in standings for line in report.standing_lines(one)] or [f"No flow is under way. {NONE}"]
    click.echo(inert("\n".join([*lines, *(["", point.text] if point else [])])))


@click.command("report")
@click.argument("name", default="")
@json_option
def time_report(name: str, as_json: bool) -> None:
    """Show where the time went, and where it was lost."""
    project = here()
    every = store.load(project, ended=True)
    latest = max(every, key=lambda flow: flow.records[-1]["at"], default=None)
    if not (flow := store.named(project, name) if name else flows.active(every) or latest):
        raise Problem(f"this project has had no flow. {NONE}")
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


COMMANDS = (status, time_report, list_routes)
