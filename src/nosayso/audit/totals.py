"""How many findings each audit counted, to show a trend, and where the last one found them."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from contextlib import suppress

import msgspec

from nosayso.audit.report import Report
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact

KEPT = 400
NAMED = 25
"""Files, and new findings, of the last audit."""


class New(msgspec.Struct):
    rule: str
    place: str
    message: str
    blocks: bool


class Last(msgspec.Struct):
    base: str = ""
    new: list[New] = []
    files: dict[str, dict[str, int]] = {}
    """Those with the most findings, each with their number by dimension."""
    unchecked: dict[str, str] = {}
    """Each with the reason."""


def history(project: Project) -> list[Json]:
    """The oldest first. Each has `time`, `commit`, `outcome` and the `dimensions` of `audit --json`."""
    return list(state.load(_file(project)).get("audits", ()))


def last(project: Project) -> Last:
    return msgspec.convert(state.load(_file(project)).get("last", {}), Last)


def of(report: Report) -> Json:
    record = {"commit": report.subject.tree.head, "outcome": report.outcome, "dimensions": report.tallies}
    return {"record": {"time": time.time(), **record}, "last": msgspec.to_builtins(_last(report))}


def note(project: Project, totals: Json) -> None:
    """Of several audits of one commit on one day, the last is kept. A damaged history is begun anew."""
    record, now = totals["record"], time.time()
    kept = []
    with suppress(OSError), state.Lock(f"{_file(project)}.lock"):
        with suppress(Problem):
            kept = [one for one in history(project) if one["commit"] != record["commit"] or now - one["time"] > 86_400]
        state.save(_file(project), {"audits": [*kept, record][-KEPT:], "last": totals["last"]})


def _last(report: Report) -> Last:
    files = defaultdict[str, Counter[str]](Counter)
    for lead in (lead for lead, *_ in report.groups if lead.path in report.subject.paths):
        files[lead.path][lead.dimension] += 1
    new = sorted((lead for lead, *_ in report.shown()), key=lambda lead: not lead.blocks)[:NAMED]
    return Last(
        report.base,
        [New(one.rule, one.place, one_line(redact(one.message)), one.blocks) for one in new],
        {path: dict(files[path]) for path in sorted(files, key=lambda path: -files[path].total())[:NAMED]},
        {gap.name: one_line(redact(gap.reason), 400) for gap in report.gaps},
    )


def _file(project: Project) -> str:
    return project.state("audit", "totals.json")
