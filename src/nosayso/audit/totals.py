"""How many findings each audit counted, to show a trend, and where the last one found them."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from contextlib import suppress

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


def history(project: Project) -> list[Json]:
    """The oldest first. Each has `time`, `commit`, `outcome` and the `dimensions` of `audit --json`."""
    return list(state.load(_file(project)).get("audits", ()))


def last(project: Project) -> Json:
    """Of the last audit: its `base`, its `new` findings, the `files` with the most, and what was `unchecked`."""
    return dict(state.load(_file(project)).get("last", {}))


def of(report: Report) -> Json:
    record = {"commit": report.subject.tree.head, "outcome": report.outcome, "dimensions": report.tallies}
    return {"record": {"time": time.time(), **record}, "last": _places(report)}


def note(project: Project, totals: Json) -> None:
    """Of several audits of one commit on one day, the last is kept. A damaged history is begun anew."""
    record, now = totals["record"], time.time()
    kept = []
    with suppress(OSError, Problem):
        kept = [one for one in history(project) if one["commit"] != record["commit"] or now - one["time"] > 86_400]
    with suppress(OSError):
        state.save(_file(project), {"audits": [*kept, record][-KEPT:], "last": totals["last"]})


def _places(report: Report) -> Json:
    files = defaultdict[str, Counter[str]](Counter)
    for lead in (lead for lead, *_ in report.groups if lead.path in report.subject.files):
        files[lead.path][lead.dimension] += 1
    new = sorted((lead for lead, *_ in report.shown()), key=lambda lead: not lead.blocks)[:NAMED]
    return {
        "base": report.base,
        "new": [
            {"rule": one.rule, "place": one.place, "message": one_line(redact(one.message)), "blocks": one.blocks}
            for one in new
        ],
        "files": dict(sorted(files.items(), key=lambda pair: -pair[1].total())[:NAMED]),
        "unchecked": {gap.name: one_line(redact(gap.reason), 400) for gap in report.gaps},
    }


def _file(project: Project) -> str:
    return project.state("audit", "totals.json")
