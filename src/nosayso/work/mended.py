"""When each check last passed whole in a working tree. That settles what an earlier run had left open about it."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.project import Project

MOST = 500


def passes(project: Project) -> dict[str, float]:
    """By the check's name, and by what `on_this_branch` makes of it."""
    with suppress(Problem):  # If it is damaged, it settles nothing until it is written again.
        return dict(state.load(_file(project)).get("passes", {}))
    return {}


def on_this_branch(project: Project, checks: Sequence[str]) -> list[str]:
    """A pass on one branch says nothing of what fails on another."""
    head = (state.read(os.path.join(project.git_dir, "HEAD")) or b"").decode(errors="replace")
    return [f"{name} {head.partition('refs/heads/')[2].strip()}" for name in checks]


def names(owed: Sequence[str]) -> set[str]:
    """The checks' own, from what `on_this_branch` has made of them."""
    return {one.rpartition(" ")[0] for one in owed}


def note(project: Project, checks: Sequence[str]) -> None:
    if checks:
        every = passes(project) | dict.fromkeys([*checks, *on_this_branch(project, checks)], time.time())
        with suppress(OSError):  # An item is then listed for longer.
            state.save(_file(project), {"passes": dict(sorted(every.items(), key=lambda pair: pair[1])[-MOST:])})


def settles(passed: Mapping[str, float], owed: Sequence[str], since: float) -> bool:
    return bool(owed) and all(passed.get(name, 0) > since for name in owed)


def _file(project: Project) -> str:
    return project.state("checks", "passes.json")
