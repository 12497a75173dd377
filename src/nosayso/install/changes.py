"""A change to a person's file: planned first, so that a bad file anywhere stops them all and `--dry-run` is free."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import write_whole
from nosayso.kernel.lean import digest


@dataclass(frozen=True)
class Change:
    path: Path
    before: str | None
    after: str | None
    """None is no file."""

    @property
    def verb(self) -> str:
        return "create" if self.before is None else "remove" if self.after is None else "edit"

    def fields(self) -> dict[str, str]:
        return {"action": self.verb, "path": str(self.path)}


def read(path: Path) -> str | None:
    """Text that gives the same bytes back when it is written."""
    data = state.read(str(path), state.LARGEST_EDITED)
    return None if data is None else data.decode(errors="surrogateescape")


class Plan:
    """The files as they will be."""

    def __init__(self) -> None:
        self._changes: dict[Path, Change] = {}

    def read(self, path: Path) -> str | None:
        return self._changes[path].after if path in self._changes else read(path)

    def set(self, path: Path, text: str | None) -> None:
        self._changes[path] = Change(path, self._changes[path].before if path in self._changes else read(path), text)

    @property
    def changes(self) -> list[Change]:
        return [change for change in self._changes.values() if change.before != change.after]

    def apply(self) -> None:
        for change in self.changes:
            if change.before is not None and not os.access(change.path, os.W_OK):
                raise Problem(f"{change.path} is read-only, so nothing was changed. Make it writable and try again.")
        for change in self.changes:
            if change.after is None:
                _remove(change.path)
            else:
                _write(change.path, change.after.encode(errors="surrogateescape"))


def _write(path: Path, data: bytes) -> None:
    """Through a link."""
    real = Path(os.path.realpath(path))
    nearest = next(folder for folder in real.parents if folder.exists())
    if not any(nearest.iterdir()):
        state.write(_was_empty(nearest), b"")
    real.parent.mkdir(parents=True, exist_ok=True)
    write_whole(real, data)


def _remove(path: Path) -> None:
    """Also the folders that this empties, up to one that was empty before we wrote in it."""
    path.unlink()
    for folder in path.parents:
        if _is_link(folder) or any(folder.iterdir()) or folder in (Path.cwd(), Path.home()):
            return
        if os.path.exists(_was_empty(folder)):
            os.unlink(_was_empty(folder))
            return
        try:
            folder.rmdir()
        except OSError:  # Windows keeps a folder that any process works in.
            return


def _is_link(folder: Path) -> bool:
    """Or a junction, which `is_symlink` denies and `rmdir` would remove."""
    return folder.resolve() != folder.parent.resolve() / folder.name


def _was_empty(folder: Path) -> str:
    return state.folder("installs", f"{digest(os.path.realpath(folder))[:16]}.empty")
