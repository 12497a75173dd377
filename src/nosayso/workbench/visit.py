"""What a view is given: the project, the address that was asked for, and a way not to wait for what is slow."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from nosayso.kernel.project import Project

T = TypeVar("T")
PATIENCE = 0.2
"""Seconds that a page waits, in all, for what is slow."""
MOST_KEPT = 64


class Missing(Exception):
    """The address names nothing. The message is for the person."""


@dataclass
class _Job:
    future: Future[Any] = field(default_factory=Future)
    earlier: Future[Any] | None = None
    ended: float = float("inf")


class Background:
    """Slow results, each worked out in a thread of its own. The last one is shown while the next is on its way."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, _Job] = {}
        self._lock = threading.Lock()

    def ask(self, key: Hashable, work: Callable[[], object], seconds: float) -> _Job:
        with self._lock:
            job = self._jobs.pop(key, None)
            if not job or job.ended + seconds < time.monotonic():
                job = _Job(earlier=job and job.future)
                threading.Thread(target=_do, args=(job, work), daemon=True).start()  # Ctrl-C need not wait for it.
            self._jobs[key] = job
            if len(self._jobs) > MOST_KEPT:
                del self._jobs[next(iter(self._jobs))]
            return job


def _do(job: _Job, work: Callable[[], object]) -> None:
    try:
        job.future.set_result(work())
    except Exception as error:  # The page that asks for the result gets it.
        job.future.set_exception(error)
    job.ended, job.earlier = time.monotonic(), None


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
    _deadline: float = field(default_factory=lambda: time.monotonic() + PATIENCE)

    def slow(self, key: Hashable, work: Callable[[], T], seconds: float = 10) -> T | None:
        """The result of `work`, which is done again once it is `seconds` old. None while there is none yet."""
        job = self.background.ask(key, work, seconds)
        earlier = job.earlier
        wait([job.future], max(0, self._deadline - time.monotonic()))
        ready = job.future if job.future.done() else earlier
        self.is_pending |= ready is not job.future
        return ready.result() if ready else None

    def paged(self, items: Sequence[T], size: int = 50) -> Page[T]:
        last, asked = max(1, -(-len(items) // size)), self.query.get("page", "")
        number = min(last, max(1, int(asked[:9]))) if asked.isdecimal() else 1
        return Page(items[(number - 1) * size : number * size], number, last, len(items))

    def link(self, **changes: object) -> str:
        """This page with another query. An empty value takes a name out, and any change goes back to page 1."""
        query = {**self.query, "page": "", **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value})
