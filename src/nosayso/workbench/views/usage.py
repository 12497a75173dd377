"""Tokens and dollars, from the agents' transcripts."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, datetime
from functools import partial

from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.learn.usage import text
from nosayso.learn.usage.report import Report, report
from nosayso.workbench import charts, sources
from nosayso.workbench.charts import Bars, Series
from nosayso.workbench.visit import Visit

PERIODS = {"7": 7, "": 30, "90": 90, "all": 0}
MOST_DAYS = 90
"""Beyond that, a bar is a month."""
MODELS, SESSIONS = 4, 15
KINDS = ("cache_read", "cache_write", "input", "output")
FRESH = 30


def page(visit: Visit) -> Json:
    days, project = PERIODS.get(visit.query.get("days", ""), 30), None if visit.query.get("all") else visit.project
    source = sources.read(visit, ("usage", days, project), partial(_report, project, days), "nosayso usage", FRESH)
    if not ((found := source.value) and found.days):
        return {"source": source, "words": text}
    in_tokens = bool(visit.query.get("tokens")) or not found.daily_costs
    sessions = visit.paged(found.sessions, SESSIONS)
    return {
        "source": source,
        "in_tokens": in_tokens,
        "chart": _chart(found, days, in_tokens),
        "sessions": sessions,
        "runs": {one.name: run.name for one in sessions.items if (run := Ledger.of(visit.project, one.name)).size()},
        "words": text,
    }


def _report(project: Project | None, days: int) -> Report:
    return report(project, datetime.combine(charts.days(days)[0], datetime.min.time()).timestamp() if days else 0)


def _chart(found: Report, days: int, in_tokens: bool) -> Bars:
    first, last = (date.fromisoformat(found.days[at].name) for at in (0, -1))
    span = charts.days(days) if days else charts.days(max(7, (last - first).days + 1), last)
    is_monthly = len(span) > MOST_DAYS
    labels = {day.isoformat(): f"{day:%b %Y}" if is_monthly else charts.day_label(day) for day in span}
    names = list(dict.fromkeys(labels.values()))

    def summed(*parts: Mapping[str, float]) -> list[float]:
        sums = dict.fromkeys(names, 0.0)
        for day, value in (pair for part in parts for pair in part.items() if pair[0] in labels):
            sums[labels[day]] += value
        return list(sums.values())

    if in_tokens:
        lines = [(kind.replace("_", " "), summed({d.name: getattr(d, kind) for d in found.days})) for kind in KINDS]
    else:
        models = [model.name for model in found.models if model.name in found.daily_costs]
        lines = [(model, summed(found.daily_costs[model])) for model in models[:MODELS]]
        lines += [("others", summed(*map(found.daily_costs.__getitem__, models[MODELS:])))] * bool(models[MODELS:])
    series = [Series(name, f"c{at}", values) for at, (name, values) in enumerate(lines, 1)]
    return charts.bars(names, series, (lambda count: text.short(int(count))) if in_tokens else "${:,.2f}".format)
