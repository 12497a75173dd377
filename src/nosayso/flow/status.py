"""Where a project's flows stand, and the next step."""

from __future__ import annotations

from nosayso.flow import report, store
from nosayso.flow.report import Standing
from nosayso.flow.run import Run
from nosayso.flow.waypoint import Waypoint, waypoint
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project

BEGIN = 'Begin one with `nosayso flow start "INTENT"`.'


class Status(Record):
    flows: list[Standing]
    waypoint: Waypoint | None

    @property
    def text(self) -> str:
        lines = [line for one in self.flows for line in report.standing_lines(one)]
        onward = ["", self.waypoint.text] if self.waypoint else []
        return "\n".join([*(lines or [f"No flow is under way. {BEGIN}"]), *onward])


def status(project: Project, ended: bool = False) -> Status:
    every, run = store.load(project, ended=True), Run.active(project)
    names = {flow.name for flow in every}
    tops = (flow for flow in every if flow.start.get("parent") not in names and (ended or not flow.has_ended))
    return Status([report.standing(flow, every) for flow in tops], waypoint(run) if run else None)
