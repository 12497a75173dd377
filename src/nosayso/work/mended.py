"""When each check last passed whole in a working tree. That settles what an earlier run had left open about it."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.project import Project


def passes(project: Project) -> dict[str, float]:
    """By the check's name."""
    with suppress(Problem):  # If it is damaged, it settles nothing until it is written again.
        return dict(state.load(_file(project)).get("passes", {}))
    return {}


def note(project: Project, names: Iterable[str]) -> None:
    if now := dict.fromkeys(names, time.time()):
        with suppress(OSError):  # An item is then listed for longer.
            state.save(_file(project), {"passes": passes(project) | now})


def settles(passed: Mapping[str, float], owed: Sequence[str], since: float) -> bool:
    return bool(owed) and all(passed.get(name, 0) > since for name in owed)


def _file(project: Project) -> str:
    return project.state("checks", "passes.json")
