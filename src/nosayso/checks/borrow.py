"""Which of a project's files a scratch copy gets, and how each is carried over."""

from __future__ import annotations

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from nosayso.kernel import packs, state
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project
from nosayso.kernel.status import ignored_or_litter

LARGEST = 100 << 20
MOST_FILES = 5000
"""An ignored folder beyond these limits is taken for build output or data, unless it holds installed packages."""

Kind = Literal["own", "lent", "installed"]
"""Not ignored; ignored, so that it may hold anything; part of an installed package."""
Entry = os.DirEntry[str]


class Lender:
    """Paths are from the top of the working tree, as git spells them."""

    def __init__(self, origin: str, ignored: set[str]) -> None:
        self.origin, self.ignored, self.rules = origin, set(ignored), packs.load("projects")["borrow"]
        self._state = os.path.realpath(state.folder())
        self._verdicts: dict[str, Kind | None] = {}

    def children(self, folder: str, kind: Kind) -> Iterator[tuple[str, Entry, Kind]]:
        """What a copy of this folder should hold."""
        full, prefix = os.path.normpath(os.path.join(self.origin, folder)), folder and f"{folder}/"
        try:
            entries = list(os.scandir(full))
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return
        if folder and kind == "own" and any(entry.name == ".git" for entry in entries):
            self.ignored |= {prefix + path for path in ignored_or_litter(Git(Project(full, full)))}
        for entry in entries:
            path = prefix + entry.name
            if entry.name != ".git" and entry.path != self._state and (inner := self._kind(path, entry, kind)):
                yield path, entry, inner

    def _kind(self, path: str, entry: Entry, parent: Kind) -> Kind | None:
        if parent != "own":
            return self._ignored_kind(entry, parent == "installed")
        if path not in self.ignored:
            return "own"
        if path not in self._verdicts:
            self._verdicts[path] = self._weigh(path, entry)
        return self._verdicts[path]

    def _ignored_kind(self, entry: Entry, installed: bool) -> Kind | None:
        name, rules = entry.name, self.rules
        may_be_litter = not installed or name.startswith(".")
        if may_be_litter and (name in rules["skipped"] or name.endswith(tuple(rules["suffixes"]))):
            return None
        if installed or name in rules["installed"]:
            return "installed"
        return None if is_folder(entry) and self._is_marked(entry.path) else "lent"

    def _is_marked(self, folder: str) -> bool:
        return any(os.path.lexists(os.path.join(folder, marker)) for marker in self.rules["markers"])

    def _weigh(self, path: str, entry: Entry) -> Kind | None:
        """git lists a folder that ignores its own content, as a venv does, file by file."""
        above = path.split("/")[:-1]
        folders = (os.path.join(self.origin, *above[: depth + 1]) for depth in range(len(above)))
        if not set(above).isdisjoint(self.rules["skipped"]) or any(map(self._is_marked, folders)):
            return None
        kind, size = self._ignored_kind(entry, not set(above).isdisjoint(self.rules["installed"])), 0
        for count, file in enumerate(self._lent(path, entry) if kind == "lent" else (), 1):
            with suppress(OSError):
                size += file.stat(follow_symlinks=False).st_size
            if size > LARGEST or count > MOST_FILES:
                return None
        return kind

    def _lent(self, path: str, entry: Entry) -> Iterator[Entry]:
        if not is_folder(entry):
            yield entry
            return
        for inner, child, kind in self.children(path, "lent"):
            if kind == "lent":
                yield from self._lent(inner, child)


def is_folder(entry: Entry) -> bool:
    """To Python a Windows junction is a folder too."""
    return entry.is_dir(follow_symlinks=False) and not _target(entry.path)


def carry(origin: str, copy: str, path: str, entry: Entry, kind: Kind) -> bool:
    """Copies one file or link, and never by a hard link, through which a test could write to the original."""
    twin = os.path.join(copy, path)
    if not entry.is_file(follow_symlinks=False):
        if target := _target(entry.path):
            _reproduce_link(entry.path, twin, target, origin, copy)
        return bool(target)
    info = entry.stat(follow_symlinks=False)
    if kind == "installed" and os.path.basename(os.path.dirname(path)) == ".bin":
        # pnpm writes the project's absolute path into each launcher.
        with open(entry.path, "rb") as launcher, open(twin, "xb") as moved:
            moved.write(launcher.read().replace(os.fsencode(origin + os.sep), os.fsencode(copy + os.sep)))
    else:
        shutil.copyfile(entry.path, twin)
    # Cargo and make go by times: a source must look newer than what was built from an earlier version of it.
    os.utime(twin, ns=(info.st_atime_ns, time.time_ns() if kind == "own" else info.st_mtime_ns))
    os.chmod(twin, info.st_mode & 0o777)
    return True


def _target(path: str) -> str:
    """Where a symbolic link or a Windows junction points."""
    try:
        return os.readlink(path)
    except (OSError, ValueError):
        return ""


def _reproduce_link(source: str, twin: str, target: str, origin: str, copy: str) -> None:
    """A link to a place in the project points to that place in the copy."""
    goal = os.path.normpath(os.path.join(os.path.dirname(source), target.removeprefix("\\\\?\\")))
    is_inside = Path(goal).is_relative_to(origin)
    goal = goal if is_inside else os.path.realpath(goal)
    goal = copy + goal[len(origin) :] if Path(goal).is_relative_to(origin) else goal
    if sys.platform == "win32" and os.path.isdir(source):
        import _winapi  # A junction needs no privilege, which a symbolic link does.

        os.makedirs(goal, exist_ok=True)
        _winapi.CreateJunction(goal, twin)
    else:
        os.symlink(target if is_inside and not os.path.isabs(target) else goal, twin)
