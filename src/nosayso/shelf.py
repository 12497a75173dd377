"""Puts a project's nosayso files and state away in the person's data folder, and brings them back."""

from __future__ import annotations

import errno
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from nosayso.handoff import offer
from nosayso.handoff.trail import is_over, trail_of
from nosayso.kernel import clock, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.project import Project
from nosayso.kernel.removal import remove

OWN = ".nosayso"
WORK = ("flow", "progress")
"""What a reset takes of the project's own folder. The config, rules, memory and the like stay."""
CACHES = ("copy", "copy.json", "writable")


class Box(Record):
    id: str
    kind: str
    """archive, reset, or replaced: what stood in the way when a box was brought back."""
    time: float
    items: list[str]
    """Each is `project/NAME` in the project's own folder, or `state/NAME` in its state."""


def contents(project: Project, everything: bool) -> list[str]:
    names = {place: sorted(os.listdir(path)) if path.is_dir() else [] for place, path in _places(project).items()}
    own = [f"project/{name}" for name in names["project"] if everything or name in WORK]
    return [*own, *(f"state/{name}" for name in names["state"] if name not in CACHES)]


def put_away(project: Project, kind: str, items: list[str]) -> Box:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    names = (stamp if number == 1 else f"{stamp}-{number}" for number in range(1, 1000))
    box = Box(next(name for name in names if not folder(project, name).exists()), kind, time.time(), items)
    state.save(str(folder(project, box.id) / "box.json"), {"kind": kind, "time": box.time})
    for item in items:
        _move(place_of(project, item), folder(project, box.id) / item)
    with suppress(OSError):
        Path(project.root, OWN).rmdir()
    return box


def in_the_way(project: Project, box: Box) -> list[str]:
    return [item for item in box.items if os.path.lexists(place_of(project, item))]


def bring_back(project: Project, box: Box) -> Box | None:
    """Nothing is overwritten: what has taken an item's place goes in a box of its own, which is returned."""
    replaced = put_away(project, "replaced", items) if (items := in_the_way(project, box)) else None
    for item in box.items:
        _move(folder(project, box.id) / item, place_of(project, item))
    shutil.rmtree(folder(project, box.id))
    return replaced


def boxes(project: Project) -> list[Box]:
    """The oldest first."""
    found = (_box(path) for path in folder(project).glob("*") if path.is_dir())
    return sorted(found, key=lambda box: clock.order(box.time))


def find(project: Project, name: str) -> Box:
    known = boxes(project)
    if not (found := known[-1:] if name == "last" else [box for box in known if box.id == name]):
        raise Problem(f"there is no archive `{name}` of {project.root}. `nosayso archive --list` shows them.")
    return found[0]


def require_quiet(project: Project) -> None:
    """An agent that runs this is in the middle of a turn, however it hides where the command came from."""
    for ledger in offer.runs(project)[: offer.RUNS_SEEN]:
        if (trail := trail_of(ledger)).in_turn and not is_over(ledger, trail):
            raise Problem(f"a session of {trail.agent} is at work here ({ledger.name[:8]}). Let it finish, or quit it.")


def folder(project: Project, *parts: str) -> Path:
    return Path(state.data_folder("archives", os.path.basename(project.state()), *parts))


def place_of(project: Project, item: str) -> Path:
    place, _, name = item.partition("/")
    return _places(project)[place] / name


def _places(project: Project) -> dict[str, Path]:
    if Path(project.root, OWN).is_symlink():
        raise Problem(f"{Path(project.root, OWN)} is a link, and others may use what it leads to. Move it yourself.")
    return {"project": Path(project.root, OWN), "state": Path(project.state())}


def _box(path: Path) -> Box:
    """It holds what is in it, so one that a kill has left half full, or whose label is damaged, still comes back."""
    label: Json = {"kind": "archive", "time": path.stat().st_mtime}
    with suppress(Problem):
        label |= state.load(str(path / "box.json"))
    items = [f"{place}/{item.name}" for place in ("project", "state") for item in sorted(path.glob(f"{place}/*"))]
    return Box(path.name, items=items, **label)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # To another drive. On Windows `shutil.move` cannot delete what is read-only, such as git's objects.
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, target, symlinks=True)
        else:
            shutil.copy2(source, target, follow_symlinks=False)
        remove(str(source))
