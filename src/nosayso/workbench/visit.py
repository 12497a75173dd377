"""What a view is given: the project, the address that was asked for, and a way not to wait for what is slow."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast
from urllib.parse import urlencode

from nosayso.kernel.project import Project
from nosayso.log.index import Index, Summary

T = TypeVar("T")
PATIENCE = 0.15
"""Seconds that a page waits, in all, for what is slow."""
MOST_KEPT = 128
REST = 30
"""Work may be done again once it has rested for this many times as long as it took."""


class Missing(Exception):
    """The address names nothing. The message is for the person."""


@dataclass
class _Job:
    future: Future[Any] = field(default_factory=Future)
    earlier: Future[Any] | None = None
    fresh_until: float = float("inf")


class Background:
    """Slow results, each worked out in a thread of its own. The last one is shown while the next is on its way."""

    def __init__(self) -> None:
        self.late = 0
        """How many results have come after a page that wanted them was sent."""
        self._jobs: dict[Hashable, _Job] = {}
        self._lock = threading.Lock()

    def ask(self, key: Hashable, work: Callable[[], object], seconds: float) -> _Job:
        with self._lock:
            job = self._jobs.pop(key, None)
            if not job or job.fresh_until <= time.monotonic():
                job = _Job(earlier=job.future if job else None)
                threading.Thread(target=_do, args=(job, work, seconds), daemon=True).start()  # Ctrl-C waits for none.
            self._jobs[key] = job
            if len(self._jobs) > MOST_KEPT:
                del self._jobs[next(iter(self._jobs))]
            return job

    def note_late(self, _future: object) -> None:
        self.late += 1


def _do(job: _Job, work: Callable[[], object], seconds: float) -> None:
    began = time.monotonic()
    try:
        job.future.set_result(work())
    except Exception as error:  # The page that asks for the result gets it.
        job.future.set_exception(error)
    ended = time.monotonic()
    job.fresh_until, job.earlier = ended + min(seconds, REST * (ended - began)), None


@dataclass
class Page(Generic[T]):
    items: Sequence[T]
    number: int
    last: int
    total: int


@dataclass
class Visit:
    project: Project
    part: str = ""
    """What follows the view's name in the address: `3af9` in `/runs/3af9`."""
    query: Mapping[str, str] = field(default_factory=dict)
    background: Background = field(default_factory=Background)
    is_pending: bool = False
    """Something on the page is still being worked out, so the browser asks again soon."""
    _patience: float = PATIENCE

    def slow(self, key: Hashable, work: Callable[[], T], seconds: float = 10) -> T | None:
        """The result of `work`, which is done again after `seconds`, or sooner if it is quick. None at first."""
        job = self.background.ask(key, work, seconds)
        earlier = job.earlier
        if self._has_ended(job):
            return cast(T, job.future.result())
        job.future.add_done_callback(self.background.note_late)
        self.is_pending |= not earlier
        return earlier.result() if earlier else None

    def runs(self) -> list[Summary]:
        """The latest first. If looking for news takes too long, the browser's next pulse brings them."""
        index = Index.of(self.project)
        self._has_ended(self.background.ask("runs", index.runs, 0))
        return index.known

    def _has_ended(self, job: _Job) -> bool:
        began = time.monotonic()
        done = wait([job.future], max(0, self._patience)).done
        self._patience -= time.monotonic() - began
        return bool(done)

    def paged(self, items: Sequence[T], size: int = 50, from_end: bool = False) -> Page[T]:
        last, asked = max(1, -(-len(items) // size)), self.query.get("page", "")
        number = min(last, max(1, int(asked[:9]))) if asked.isdecimal() else last if from_end else 1
        return Page(items[(number - 1) * size : number * size], number, last, len(items))

    def link(self, **changes: object) -> str:
        """This page with another query. An empty value takes a name out, and any change goes back to page 1."""
        query = {**self.query, "page": "", **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value})
