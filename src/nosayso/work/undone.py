"""The stretches of a run that `undo` has taken back. What was judged in them is about a tree that is gone."""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project

Spans = dict[str, list[float]]
"""By a turn's id, from its prompt until the next turn's, or until the undo."""


def of(ledger: Ledger) -> Spans:
    spans: Spans = state.load(_file(ledger)).get("turns", {})
    return spans


def save(ledger: Ledger, spans: Spans) -> None:
    state.save(_file(ledger), {"turns": spans})
    os.utime(os.path.dirname(ledger.folder))


def stamp(project: Project) -> int:
    """Differs once any run's spans have changed."""
    return os.stat(shelf).st_mtime_ns if os.path.isdir(shelf := project.state("runs")) else 0


def covers(spans: Spans, moment: float) -> bool:
    return any(began <= moment < ended for began, ended in spans.values())


def settles(ledger: Ledger, *moments: float) -> bool:
    """Whether the work of these moments, or else the work last judged, is taken back to a tree that had not failed."""
    if not (spans := of(ledger)):
        return False
    judged = [one for one in ledger.having(b'"kind":"judged"') if one["kind"] == "judged" and not one.get("actor")]
    standing = [one for one in judged if not covers(spans, one["time"])]
    is_gone = all(covers(spans, moment) for moment in moments) if moments else standing[-1:] != judged[-1:]
    return is_gone and not any(one["outcome"] == "failed" for one in standing[-1:])


def _file(ledger: Ledger) -> str:
    return os.path.join(ledger.folder, "undone.json")
