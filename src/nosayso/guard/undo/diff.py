"""What a step did, as a unified diff."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterator

from nosayso.guard.undo import copies
from nosayso.guard.undo.entries import is_folder
from nosayso.guard.undo.steps import Step
from nosayso.guard.undo.walk import in_git_folder, within
from nosayso.kernel.project import Project

MOST_LINES = 20_000
"""Comparing can take quadratic time."""


def diff(project: Project, step: Step, paths: Collection[str] = ()) -> dict[str, str]:
    """By path. Folders, and what is in `.git`, are not shown."""
    changes = {
        path: ["" if is_folder(entry) else entry for entry in both]
        for path, both in sorted(step.changes.items())
        if (not paths or within(path, paths)) and not in_git_folder(path)
    }
    entries = {entry for both in changes.values() for entry in both if entry}
    texts = {"": [], **{entry: _lines(data) for entry, data in copies.read(project, entries)}}
    return {path: "".join(_patch(path, old, new, texts)) for path, (old, new) in changes.items() if old or new}


def _lines(data: bytes) -> list[str] | None:
    if b"\0" in data or data.count(b"\n") > MOST_LINES:
        return None
    *lines, rest = data.decode(errors="replace").split("\n")
    return [f"{line}\n" for line in lines] + [f"{rest}\n\\ No newline at end of file\n"] * bool(rest)


def _patch(path: str, old: str, new: str, texts: dict[str, list[str] | None]) -> Iterator[str]:
    yield f"--- {f'a/{path}' if old else '/dev/null'}\n+++ {f'b/{path}' if new else '/dev/null'}\n"
    if old and new and old[:6] != new[:6]:
        yield f"The mode changed from {old[:6]} to {new[:6]}.\n"
    if old not in texts or new not in texts:
        yield "There is no copy to compare.\n"
    elif (before := texts[old]) is not None and (after := texts[new]) is not None:
        yield from list(difflib.unified_diff(before, after))[2:]
    elif old.split()[1:2] != new.split()[1:2]:
        yield "The content, which is binary or very long, changed.\n"
