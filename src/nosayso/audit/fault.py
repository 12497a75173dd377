"""What the dimensions find, before and after the ratchet has seen it."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

Standing = Literal["new", "worse", "old", "accepted"]


class Fault(NamedTuple):
    """A tuple, since an old codebase has them by the hundred thousand."""

    rule: str
    message: str
    path: str = ""
    line: int = 0
    """0 if it is about the whole file."""
    about: str = ""
    """What tells it from others of its rule in the same function. It must not change as code moves."""
    size: int = 0
    """For a measure that is over its limit."""
    group: str = ""
    """Faults that share one are told as one, as are those of one dimension on one line."""
    dimension: str = ""
    action: Literal["note", "warn", "stop"] = "stop"
    tool: str = ""
    fixable: bool = False
    standing: Standing = "new"

    @property
    def blocks(self) -> bool:
        return self.standing == "new" and self.action == "stop"

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Gap(NamedTuple):
    """Something that could not be checked."""

    name: str
    reason: str
    """With what to do about it."""
    dimensions: tuple[str, ...]


class Found(NamedTuple):
    faults: list[Fault]
    gaps: list[Gap]

    @classmethod
    def of(cls, both: Iterable[Fault | Gap], dimensions: Collection[str]) -> Found:
        both = list(both)
        faults = [one for one in both if isinstance(one, Fault) and one.dimension in dimensions]
        return cls(faults, [one for one in both if isinstance(one, Gap)])

    @classmethod
    def joined(cls, parts: Collection[Found]) -> Found:
        return cls([one for part in parts for one in part.faults], [one for part in parts for one in part.gaps])
