"""Takes runs to a destination in batches, so that memory does not grow with them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Protocol

from nosayso.export.cursor import Cursor, cursor_of
from nosayso.export.runs import Run
from nosayso.kernel.lean import Json

BATCH = 256


class Destination(Protocol):
    name: str
    noun: str

    def items(self, run: Run, records: Iterable[Json]) -> Iterator[tuple[str, Any]]:
        """What it makes of a run. Each item comes after a mark, by which a later export knows it."""

    def opened(self) -> AbstractContextManager[None]: ...

    def send(self, batch: Sequence[Any]) -> int:
        """How many were rejected for good. It raises if the batch may be sent again."""


@dataclass
class Tally:
    runs: int = 0
    sent: int = 0
    rejected: int = 0
    damaged: dict[str, list[str]] = field(default_factory=dict)
    """The faults of each ledger that has any."""


def transfer(runs: Iterable[Run], to: Destination, content: bool, only_new: bool, dry_run: bool = False) -> Tally:
    tally = Tally()
    with (
        cursor_of(f"{to.noun} {to.name} {content}") if only_new else nullcontext() as cursor,
        nullcontext() if dry_run else to.opened(),
    ):
        items, is_last = _items(runs, to, content, cursor, tally), False
        while not is_last:
            batch = list(islice(items, BATCH))
            rejected = to.send(batch) if batch and not dry_run else 0
            tally.sent, tally.rejected = tally.sent + len(batch) - rejected, tally.rejected + rejected
            if cursor and not dry_run:
                cursor.save()
            is_last = len(batch) < BATCH
    return tally


def _items(runs: Iterable[Run], to: Destination, content: bool, cursor: Cursor | None, tally: Tally) -> Iterator[Any]:
    for run in runs:
        if cursor and not cursor.enter(run):
            continue
        is_counted = False
        for mark, item in to.items(run, _records(run, content, tally)):
            if not cursor or cursor.is_new(mark):
                tally.runs, is_counted = tally.runs + (not is_counted), True
                yield item
        if cursor:
            cursor.leave(run)


def _records(run: Run, content: bool, tally: Tally) -> Iterator[Json]:
    for record in run.records(content):
        if "faults" in record:
            tally.damaged[run.place] = record["faults"]
        yield record
