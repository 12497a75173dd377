"""What the six operations answer with."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Record

UNCHANGED = "Then archive again. No file was changed."


class Task(Record):
    id: str
    """Its place in the change's list, from "1". A label such as 1.1 is part of the description."""
    description: str
    done: bool
    file: str
    line: int
    checks: tuple[str, ...] = ()
    """Its own command lines, as written. Nobody has trusted them."""
    files: tuple[str, ...] = ()
    """Its write scope, as gitignore patterns."""
    requirements: tuple[str, ...] = ()


class Progress(Record):
    total: int
    complete: int

    @property
    def remaining(self) -> int:
        return self.total - self.complete


class Issue(Record):
    level: Literal["ERROR", "WARNING", "INFO"]
    path: str
    """As OpenSpec has it: a file of the change, a part of the spec, or "file" for the whole."""
    message: str
    line: int = 0
    """Only where OpenSpec gives one."""
    near: int = 0
    """Where a person should look, if there is no `line`."""


def is_valid(issues: Iterable[Issue], strict: bool = False) -> bool:
    return not any(issue.level == "ERROR" or (strict and issue.level == "WARNING") for issue in issues)


class Archived(Record):
    change: str
    path: str
    """Where it lies now."""
    totals: dict[str, int] | None = None
    """How many requirements were added, modified, removed and renamed. None if nothing was there to merge."""
    specs: tuple[str, ...] = ()
    """The capabilities whose main spec was written or deleted."""
    warnings: tuple[str, ...] = ()


class Refusal(Problem):
    """Nothing was changed. `code` is OpenSpec's name for the cause, and `fix` says what to do next."""

    def __init__(self, code: str, cause: str, fix: str) -> None:
        super().__init__(f"{cause} {fix}")
        self.code, self.cause, self.fix = code, cause, fix
