"""What a view is given: the project, the address that was asked for, and a way not to wait for what is slow."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar, cast
from urllib.parse import urlencode

from nosayso.kernel.parallel import Pace
from nosayso.kernel.project import Project
from nosayso.log.index import Index, Summary
from nosayso.workbench.background import PATIENCE, Background, Sweep

T = TypeVar("T")


class Missing(Exception):
    """The address names nothing. The message is for the person."""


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
        """The result of `work`, which is done again after `seconds`, or sooner if it is quick. None at first."""
        job = self.background.ask(key, work, seconds)
        earlier = job.earlier
        if job.wait(self._deadline):
            return cast(T, job.future.result())
        job.future.add_done_callback(self.background.note_late)
        self.is_pending |= not earlier
        return earlier.result() if earlier else None

    def sweep(self, work: Callable[[Pace], T]) -> Sweep[T]:
        """For `slow`, work that goes through every run."""
        return Sweep(work, self.background, len(Index.of(self.project).known))

    def runs(self) -> list[Summary]:
        """The latest first. If looking for news takes too long, the browser's next pulse brings them."""
        index = Index.of(self.project)
        self.background.ask("runs", index.runs, 0).wait(self._deadline)
        return index.known

    def paged(self, items: Sequence[T], size: int = 50, from_end: bool = False) -> Page[T]:
        last, asked = max(1, -(-len(items) // size)), self.query.get("page", "")
        number = min(last, max(1, int(asked[:9]))) if asked.isdecimal() else last if from_end else 1
        return Page(items[(number - 1) * size : number * size], number, last, len(items))

    def link(self, **changes: object) -> str:
        """This page with another query. An empty value takes a name out, and any change goes back to page 1."""
        query = {**self.query, "page": "", **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value})
