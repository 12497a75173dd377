"""Slow results, each worked out in a thread of its own. The last one is shown while the next is on its way."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from nosayso.kernel.parallel import Pace

T = TypeVar("T")

PATIENCE = 0.15
"""Seconds after which a page waits no longer for what is slow."""
HEAD_START = 0.4
"""Seconds for which work that is known to be slow leaves the interpreter to the page that asked for it."""
REST = 30
"""Work may be done again once it has rested for this many times as long as it took."""
MOST_KEPT = 128
MANY_RUNS = 1000
"""More than a page can wait for."""


@dataclass
class Sweep(Generic[T]):
    """Work that goes through every run. Sweeps take turns: side by side, they spend their time on switching threads."""

    work: Callable[[Pace], T]
    background: Background
    runs: int

    def __call__(self) -> T:
        with self.background.turn:
            return self.work(self.background.paced)


class Job:
    def __init__(self, work: Callable[[], object], seconds: float, last: Job | None) -> None:
        self.future: Future[Any] = Future()
        self.earlier: Future[Any] | None = last.future if last else None
        self.fresh_until = float("inf")
        self._is_slow: bool = last._is_slow if last else isinstance(work, Sweep) and work.runs > MANY_RUNS
        self._expected = time.monotonic() + (0 if self._is_slow else PATIENCE)
        threading.Thread(target=self._do, args=(work, seconds), daemon=True).start()  # Ctrl-C waits for none.

    def wait(self, deadline: float) -> bool:
        """Whether it has ended. Nobody waits for work that is overdue, or is known to be slow."""
        return bool(wait([self.future], max(0, min(deadline, self._expected) - time.monotonic())).done)

    def _do(self, work: Callable[[], object], seconds: float) -> None:
        time.sleep(HEAD_START * self._is_slow)
        began, cpu = time.monotonic(), time.thread_time()
        try:
            self.future.set_result(work())
        except Exception as error:  # The page that asks for the result gets it.
            self.future.set_exception(error)
        ended = time.monotonic()
        self._is_slow, self.earlier = time.thread_time() - cpu > PATIENCE / 4, None
        self.fresh_until = ended + min(seconds, REST * (ended - began))


class Background:
    def __init__(self) -> None:
        self.late = 0
        """How many results have come after a page that wanted them was sent."""
        self.turn = threading.Lock()
        self._jobs: dict[Hashable, Job] = {}
        self._lock = threading.Lock()
        self._hushed_until = 0.0

    def hush(self) -> None:
        """The person is opening a page, so long work gives way to it."""
        self._hushed_until = time.monotonic() + HEAD_START

    def paced(self, items: Iterable[T]) -> Iterator[T]:
        """Gives way once no page is waiting for the work any more."""
        overdue = time.monotonic() + PATIENCE
        for item in items:
            while overdue < (now := time.monotonic()) < self._hushed_until:
                time.sleep(self._hushed_until - now)
            yield item

    def ask(self, key: Hashable, work: Callable[[], object], seconds: float) -> Job:
        with self._lock:
            job = self._jobs.pop(key, None)
            self._jobs[key] = job if job and time.monotonic() < job.fresh_until else Job(work, seconds, job)
            if len(self._jobs) > MOST_KEPT:
                del self._jobs[next(iter(self._jobs))]
            return self._jobs[key]

    def note_late(self, _future: object) -> None:
        self.late += 1
