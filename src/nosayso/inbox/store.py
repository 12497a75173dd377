"""Each item is a small file named by its id, so writers need no lock and the same item is never there twice."""

from __future__ import annotations

import os
import time

from nosayso.kernel import clock, state
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json, Record, digest
from nosayso.kernel.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from nosayso.kernel.project import Project

    Shelf = Literal["commits", "alerts", "resolved"]

MOST = 2000
"""Files on one shelf. Beyond that, the oldest tenth goes."""
COMMIT = "commit"
"""The kind of a commit that awaits review. Every other kind is an alert."""
_counts: dict[str, int] = {}


class Item(Record):
    id: str
    kind: str
    time: float
    message: str
    path: str = ""
    line: int = 0
    commit: str = ""
    agent: str = ""
    run: str = ""
    resolved: float = 0
    """When; 0 while it is open."""
    note: str = ""


def new_item(kind: str, key: str, message: str) -> Item:
    return Item(digest(f"{kind} {key}")[:12], kind, time.time(), one_line(redact(message[:2000]), 400))


def alert(project: Project, kind: str, key: str, message: str, path: str = "", line: int = 0) -> None:
    """The same kind and key are one alert, which stays closed once it has been resolved."""
    item = new_item(kind, key, message).replace(path=path, line=line)
    if not (has(project, "alerts", item.id) or has(project, "resolved", item.id)):
        put(project, "alerts", item.id, item.fields())


def has(project: Project, shelf: Shelf, name: str) -> bool:
    return os.path.exists(_file(project, shelf, name))


def put(project: Project, shelf: Shelf, name: str, fields: Json) -> None:
    state.save(file := _file(project, shelf, name), fields)
    folder = os.path.dirname(file)
    _counts[folder] = _counts[folder] + 1 if folder in _counts else len(_files(folder))
    if _counts[folder] > MOST:
        files = sorted(_files(folder), key=_written, reverse=True)
        for old in files[MOST * 9 // 10 :]:
            _unlink(old)
        del _counts[folder]


def drop(project: Project, shelf: Shelf, name: str) -> None:
    _unlink(_file(project, shelf, name))


def read(project: Project, shelf: Shelf) -> list[Json]:
    return list(filter(None, map(state.load, _files(project.shared_state("inbox", shelf)))))


def _file(project: Project, shelf: Shelf, name: str) -> str:
    return project.shared_state("inbox", shelf, f"{name}.json")


def _files(folder: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in names if name.endswith(".json")]


def _written(file: str) -> tuple[bool, float]:
    try:
        return clock.order(os.path.getmtime(file))
    except FileNotFoundError:
        return clock.order(0)


def _unlink(file: str) -> None:
    try:
        os.unlink(file)
    except (FileNotFoundError, PermissionError):  # Another process has removed it, or has it open on Windows.
        pass
