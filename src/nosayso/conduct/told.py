"""The world as a record of events shows it, for replays and for examples."""

from __future__ import annotations

import os
from collections.abc import Sequence

from nosayso.conduct.facts import Unknown
from nosayso.kernel.check import Check
from nosayso.kernel.event import Event
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project


class Told:
    def __init__(self, project: Project, checks: Sequence[Check] = ()) -> None:
        self.project, self.checks = project, list(checks)
        self.seen: set[str] = set()
        self.repository: Json = {}
        self.tokens = 0
        self.objected: str | None = None

    def see(self, event: Event) -> None:
        if event.kind == "result" and not event.status:
            self.seen.update(map(os.path.normpath, event.paths))

    def exists(self, path: str) -> bool:
        """An agent reads a file before it replaces it."""
        return path in self.seen

    def context(self, event: Event) -> int:
        if not self.tokens:
            raise Unknown("context")
        return self.tokens

    def git(self) -> Json:
        if not self.repository:
            raise Unknown("git")
        return self.repository

    def objection(self, text: str) -> str:
        if self.objected is None:
            raise Unknown("objection")
        return self.objected
