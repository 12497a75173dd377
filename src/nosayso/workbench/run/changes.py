"""What a turn did to the files, from the snapshots that `undo` keeps."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from nosayso.guard.undo import steps
from nosayso.guard.undo.diff import diff
from nosayso.guard.undo.entries import is_folder
from nosayso.guard.undo.steps import Step
from nosayso.guard.undo.walk import in_git_folder
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.kernel.secrets import is_secret_path
from nosayso.work.limits import work_first

MOST_FILES, MOST_LINES, LONGEST_LINE = 40, 600, 500
"""Shown for one turn."""
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


class Line(Struct, gc=False):
    kind: str
    """add, remove, same, hunk or remark."""
    text: str
    old: int = 0
    new: int = 0


class File(Struct):
    path: str
    status: str
    added: int
    removed: int
    lines: list[Line]
    lines_left_out: int
    by_others: bool


class Changes(Struct):
    undo: str
    """The id that `nosayso undo` takes."""
    is_undone: bool
    files: list[File]
    files_left_out: int


def latest_first(project: Project) -> list[Step]:
    return steps.latest_first(steps.saved(project))


def step_of(kept: Sequence[Step], run: str, began: float, next_began: float | None) -> Step | None:
    """A snapshot's clock and a prompt's differ a little, so a step goes by its middle."""
    turns = (step for step in kept if (step.kind, step.run) == ("turn", run))
    return next((s for s in turns if began <= (s.began + s.ended) / 2 < (next_began or float("inf"))), None)


def of(project: Project, step: Step, kept: Sequence[Step]) -> Changes:
    paths = work_first(path for path, both in step.changes.items() if _is_file(both) and not in_git_folder(path))
    shown = step.replace(changes={path: step.changes[path] for path in paths[:MOST_FILES]})
    files, room = [], MOST_LINES
    for path in work_first(patches := diff(project, shown)):
        before, after = step.changes[path]
        lines = list(_lines(redact(patches[path].split("\n", 2)[2])))
        added, removed = (sum(line.kind == kind for line in lines) for kind in ("add", "remove"))
        if is_secret_path(path):
            lines = [Line("remark", "A file of this name holds secrets, so it is not shown.")]
        status = "changed" if before and after else "added" if after else "removed"
        files.append(File(path, status, added, removed, lines[:room], len(lines[room:]), path in step.others))
        room = max(0, room - len(lines))
    return Changes(step.id, steps.is_undone(steps.undos(kept)[step.id]), files, len(paths[MOST_FILES:]))


def _is_file(entries: Sequence[str]) -> bool:
    return any(entry and not is_folder(entry) for entry in entries)


def _lines(patch: str) -> Iterator[Line]:
    old = new = 0
    for row in filter(None, patch.split("\n")):
        text = row[1:LONGEST_LINE].removesuffix("\r") + "…" * (len(row) > LONGEST_LINE)
        if hunk := _HUNK.match(row):
            old, new = int(hunk[1]) - 1, int(hunk[2]) - 1
            yield Line("hunk", row)
        elif kind := {"+": "add", "-": "remove", " ": "same"}.get(row[0]):
            old, new = old + (kind != "add"), new + (kind != "remove")
            yield Line(kind, text, old * (kind != "add"), new * (kind != "remove"))
        else:
            yield Line("remark", row.removeprefix("\\ "))
