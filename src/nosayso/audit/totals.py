"""How many findings each audit counted, to show a trend."""

from __future__ import annotations

import time
from contextlib import suppress

from nosayso.audit.report import Report
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project

KEPT = 400


def history(project: Project) -> list[Json]:
    """The oldest first. Each has `time`, `commit`, `outcome` and the `dimensions` of `audit --json`."""
    with suppress(Problem):
        return list(state.load(_file(project)).get("audits", ()))
    return []


def note(report: Report) -> None:
    """Of several audits of one commit on one day, the last is kept."""
    project, now = report.subject.project, time.time()
    record = {"time": now, "commit": report.subject.tree.head, "outcome": report.outcome, "dimensions": report.tallies}
    with suppress(OSError):
        kept = [one for one in history(project) if one["commit"] != record["commit"] or now - one["time"] > 86_400]
        state.save(_file(project), {"audits": [*kept, record][-KEPT:]})


def _file(project: Project) -> str:
    return project.state("audit", "totals.json")
