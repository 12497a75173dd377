"""What past audits counted, and the debt that is accepted."""

from __future__ import annotations

from datetime import date
from functools import partial

from nosayso.audit import debt, totals
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.workbench import charts, sources
from nosayso.workbench.charts import Series
from nosayso.workbench.visit import Visit

CHARTED = 40
COLOURS = {"old": "c5", "accepted": "c1", "new": "bad"}


def page(visit: Visit) -> Json:
    project, dimension = visit.project, visit.query.get("dimension", "")
    return {
        "trend": sources.read(visit, ("audit", dimension), partial(_trend, project, dimension), "nosayso audit"),
        "debt": sources.read(visit, "debt", partial(_debt, project), "nosayso audit"),
        "today": date.today(),
    }


def _debt(project: Project) -> list[debt.Entry]:
    return sorted(debt.listed(project), key=lambda entry: entry.expires)


def _trend(project: Project, dimension: str) -> Json:
    if not (audits := totals.history(project)[-CHARTED:]):
        return {}
    latest = audits[-1]
    dimension = dimension if dimension in latest["dimensions"] else ""
    labels = [charts.day_label(date.fromtimestamp(audit["time"])) for audit in audits]
    series = [Series(key.title(), COLOURS[key], [_count(a, dimension, key) for a in audits]) for key in COLOURS]
    rows = [_row(audits, name) | {"outcome": tally["outcome"]} for name, tally in latest["dimensions"].items()]
    return {
        "latest": {"time": latest["time"], "commit": latest["commit"][:8], "outcome": str(latest["outcome"])},
        "places": totals.last(project),
        "whole": _row(audits, ""),
        "dimension": dimension,
        "dimensions": sorted(rows, key=lambda row: (-row["new"], -row["old"] - row["accepted"])),
        "chart": charts.bars(labels, series),
    }


def _row(audits: list[Json], dimension: str) -> Json:
    """`change` is since the first audit that is charted."""
    sums = [sum(_count(audit, dimension, key) for key in COLOURS) for audit in audits]
    counts = {key: _count(audits[-1], dimension, key) for key in COLOURS}
    return counts | {"name": dimension, "total": sums[-1], "change": sums[-1] - sums[0], "spark": charts.spark(sums)}


def _count(audit: Json, dimension: str, key: str) -> int:
    return sum(int(tally[key]) for name, tally in audit["dimensions"].items() if dimension in ("", name))
