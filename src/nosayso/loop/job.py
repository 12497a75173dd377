"""What the driver needs to know of the work, be it a goal or a flow."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Protocol

from nosayso.kernel.lean import Record
from nosayso.loop.journal import Loop


class Brief(Record):
    about: str
    """In a line, and the same for each try at the same thing."""
    prompt: str
    scope: Sequence[str]
    """The files that the step may change, as in .gitignore."""
    tier: str = "medium"
    """How able a model it calls for."""


class Ending(Record):
    why: str
    reached: bool = False


class Trial(Record):
    kept: bool
    why: str
    value: float | None = None


class Job(Protocol):
    def begin(self, loop: Loop) -> Loop:
        """Once the worktree is there."""

    def next(self, loop: Loop, answers: Mapping[str, str]) -> Brief | Ending:
        """`answers` are the person's, by question. What this stages is committed."""

    def judge(self, loop: Loop, said: str, enter: Sequence[str]) -> Trial:
        """Of the step that is staged."""

    def question(self, loop: Loop, asked: str) -> str:
        """After a step that was not kept: what to put to the person, if anything. What this stages is committed."""
