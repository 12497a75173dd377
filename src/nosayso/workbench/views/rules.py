"""Every rule, with how often it has fired and where it was overruled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from functools import cache, partial
from typing import NamedTuple

from nosayso.kernel.lean import Json
from nosayso.learn.hits import Hit, Hits, Standing, Tally, standings
from nosayso.workbench import charts, sources
from nosayso.workbench.charts import Bars, Series
from nosayso.workbench.visit import Missing, Visit

DAYS = 30
KINDS = {"stop": ("Stopped", "c1"), "warn": ("Warned", "c3"), "note": ("Noted", "c5")}
_hits_of = cache(lambda _project: Hits())


class Row(NamedTuple):
    name: str
    rule: Standing | None
    """None if it is gone, or the rules cannot be read."""
    tally: Tally


TABS: dict[str, tuple[str, Callable[[Row], object]]] = {
    "": ("Fired", lambda row: row.tally.fired),
    "overridden": ("Overridden", lambda row: row.tally.lifted or (row.rule and row.rule.set_by)),
    "own": ("Your own", lambda row: row.rule and row.rule.is_own),
    "quiet": ("Never fired", lambda row: row.rule and row.rule.action != "off" and not row.tally.fired),
    "off": ("Off", lambda row: row.rule and row.rule.action == "off"),
    "all": ("All", lambda row: True),
}


def page(visit: Visit) -> Json:
    project = visit.project
    book = sources.read(visit, "rules", partial(standings, project), "nosayso rule test", 5)
    count = visit.sweep(partial(_hits_of(project).by_rule, project))
    hits = sources.read(visit, "hits", count, "nosayso verify", 5)
    rules, tallies = book.value or {}, hits.value or {}
    # A finding need not come of a rule. Those that stop are shown in any case, as their rule may be gone.
    names = {*rules, *(name for name, tally in tallies.items() if tally.counts["stop"] or book.problem)}
    rows = [Row(name, rules.get(name), tallies.get(name, Tally())) for name in sorted(names)]
    values = {"book": book, "hits": hits}
    if visit.part:
        if visit.part not in names and not visit.is_pending:
            raise Missing(f"There is no rule `{visit.part}`.")
        row = next((row for row in rows if row.name == visit.part), None)
        return values | {"row": row, "chart": row and _chart(row.tally.hits)}
    query = visit.query.get("q", "").strip().lower()
    found = [row for row in rows if query in f"{row.name} {row.rule.message if row.rule else ''}".lower()]
    shown = filter(TABS.get(visit.query.get("show", ""), TABS[""])[1], found)
    return values | {
        "tabs": [(key, title, sum(map(bool, map(fits, found)))) for key, (title, fits) in TABS.items()],
        "rows": sorted(shown, key=lambda row: (-row.tally.fired, not (row.rule and row.rule.is_own))),
        "in_force": sum(rule.action != "off" for rule in rules.values()),
        "quiet": sum(bool(TABS["quiet"][1](row)) for row in rows),
        "whole": Tally([], sum((row.tally.counts for row in rows), Counter[str]())),
    }


def _chart(hits: Iterable[Hit]) -> Bars:
    days, counts = charts.days(DAYS), Counter((hit.kind, date.fromtimestamp(hit.time)) for hit in hits)
    series = [Series(title, colour, [counts[kind, day] for day in days]) for kind, (title, colour) in KINDS.items()]
    return charts.bars(list(map(charts.day_label, days)), series)
