"""The stretches of a run that `undo` has taken back. What was judged in them is about a tree that is gone."""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.ledger import Ledger

Spans = dict[str, list[float]]
"""By a turn's id, from when until when."""


def of(ledger: Ledger) -> Spans:
    spans: Spans = state.load(_file(ledger)).get("turns", {})
    return spans


def save(ledger: Ledger, spans: Spans) -> None:
    state.save(_file(ledger), {"turns": spans})


def covers(spans: Spans, moment: float) -> bool:
    return any(began <= moment <= ended for began, ended in spans.values())


def settles(ledger: Ledger) -> bool:
    """Whether the work last judged is taken back, to a tree that had not failed."""
    if not (spans := of(ledger)):
        return False
    judged = [one for one in ledger.having(b'"kind":"judged"') if one["kind"] == "judged" and not one.get("actor")]
    standing = [one for one in judged if not covers(spans, one["time"])]
    return standing[-1:] != judged[-1:] and not any(one["outcome"] == "failed" for one in standing[-1:])


def _file(ledger: Ledger) -> str:
    return os.path.join(ledger.folder, "undone.json")
