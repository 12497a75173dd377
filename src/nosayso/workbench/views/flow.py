"""Each flow with its stages, tasks and evidence, and the team's board."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from nosayso.flow import progress, report, store
from nosayso.flow.run import Run
from nosayso.flow.waypoint import waypoint
from nosayso.kernel import team
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.teach.teams import board
from nosayso.work import flows
from nosayso.work.flows import Flow
from nosayso.workbench import sources
from nosayso.workbench.visit import Missing, Visit

MOST_OPENED = 5
"""Flows that are shown in full on one page."""


def page(visit: Visit) -> Json:
    project, name = visit.project, visit.part
    if name and name not in store.files(project):
        raise Missing(f"There is no flow `{name}`.")
    return {
        "flows": sources.read(visit, ("flow", name), partial(_flows, project, name), "nosayso flow status"),
        "team": sources.read(visit, "team", partial(_team, project), "nosayso team task list"),
    }


def _flows(project: Project, name: str) -> Json:
    every, problems = [], []
    for file in store.files(project).values():
        try:
            every.append(flows.read(file))
        except Problem as problem:
            problems.append(str(problem))
    active = flows.active(every)
    every.sort(key=lambda flow: (flow is active, not flow.has_ended, flow.last_order), reverse=True)
    opened = [flow for flow in every if (Path(flow.file).stem == name if name else not flow.has_ended)][:MOST_OPENED]
    cards = [_card(project, flow, every, flow is active, problems) for flow in opened]
    others = [_row(flow, every) for flow in every if not name and flow not in opened]
    return {"opened": cards, "others": others, "problems": list(dict.fromkeys(problems))}


def _row(flow: Flow, every: list[Flow]) -> Json:
    return {"standing": report.standing(flow, every), "time": flows.moment(flow.records[-1])}


def _card(project: Project, flow: Flow, every: list[Flow], is_active: bool, problems: list[str]) -> Json:
    """Its records can be shown even if its route or the config is broken."""
    tree = point = None
    try:
        if not flow.has_ended:
            run = Run(project, flow)
            tree, point = progress.present_tree(run), waypoint(run, with_pack=False) if is_active else None
    except Problem as problem:
        problems.append(str(problem))
    steps = list(progress.steps(flow, tree))
    return _row(flow, every) | {
        "stages": [step for step in steps if not step.task],
        "tasks": [step for step in steps if step.task],
        "waypoint": point,
        "departures": report.departures(flow),
    }


def _team(project: Project) -> Json:
    chosen = team.chosen(project.root)
    return {"name": chosen.name, "outcome": chosen.outcome, "board": board.peek(project, chosen.name)} if chosen else {}
