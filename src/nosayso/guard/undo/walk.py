"""Which paths a snapshot looks at. Paths are from the top of the working tree, as git spells them."""

from __future__ import annotations

import os
import stat
import time
from contextlib import suppress

from nosayso.guard.undo.baseline import Baseline, join
from nosayso.kernel import status
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import LITTER, Git
from nosayso.kernel.project import Project
from nosayso.kernel.status import WORKTREES, Status, is_litter
from nosayso.kernel.tree import CLOCK_SLACK, LARGEST_SNAPSHOT, changed_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

MOST_FILES = 5000
"""In any one ignored folder or nested repository. A larger one is not held at all."""


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it, up to "" for the top."""
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""


def within(path: str, folders: Collection[str]) -> bool:
    return bool(folders) and any(folder in folders for folder in lineage(path))


def in_git_folder(path: str) -> bool:
    return "/.git/" in f"/{path}"


class Walk:
    """Finds the paths to be held, but for those that are as the baseline has them. It follows no link."""

    def __init__(self, git: Git, known: Status) -> None:
        self.git, self.top, self.began = git, git.top, time.time()
        self.found: dict[str, os.stat_result] = {}
        self.unseen: set[str] = set()
        self.held: set[str] = set()
        self.outdated: set[str] = set()
        """The paths for which the baseline no longer holds."""
        self._learn(known)

    def tree(self, baseline: Baseline, touched: set[str]) -> None:
        """All that is not ignored. Some file systems give a folder no new time, so git's word counts too."""
        stirred = {folder for path in (*touched, *self.status.changed) for folder in lineage(path.rpartition("/")[0])}
        waiting, unvisited = {"": os.stat(self.top)}, set(baseline.folders)
        while waiting:
            folder, info = waiting.popitem()
            if self.status.time < min(
                changed_at(info) + CLOCK_SLACK, self.began
            ):  # A check may have left build output.
                self._learn(status.now(self.git))
            names = None if folder in stirred else baseline.other_names(folder, info)
            items = self._stat(self._unlike(baseline, folder, touched) if names is None else _in(folder, names))
            if folder and f"{folder}/.git" in items:
                self._nested(folder)
                continue
            unvisited.discard(folder)
            for path in items.keys() & self._ignored:
                self.unseen.add(path)
                del items[path]
            self.found |= items
            waiting |= {path: info for path, info in items.items() if stat.S_ISDIR(info.st_mode)}
        self.outdated.update(*map(baseline.files_in, unvisited))

    def hold(self, threatened: set[str]) -> None:
        """Adds what is threatened among the rest. Caches come last, for there may not be room for all."""
        paths = {path for path in self.unseen if within(path, threatened)}
        paths |= {path for path in threatened if within(path, self.unseen)}
        for path in sorted(paths, key=lambda path: (is_litter(path), path)):
            if not within(path, self.held) and self._whole(path, set()):
                self.held.add(path)

    def _learn(self, known: Status) -> None:
        self.status, self._ignored = known, {".git", WORKTREES, *known.ignored, *_litter(self.git, known.litter)}

    def _unlike(self, baseline: Baseline, folder: str, touched: set[str]) -> set[str]:
        """The paths in a folder for which the baseline does not stand."""
        paths, recorded = self._list(folder), baseline.files_in(folder).keys()
        alike = (recorded & paths) - touched - self._ignored
        self.outdated |= recorded - alike
        return paths - alike

    def _nested(self, folder: str) -> None:
        full, names = os.path.join(self.top, folder), {".git"}
        with suppress(Problem):  # It may be no repository at all.
            names |= status.ignored_or_litter(Git(Project(full, full)))
        if not self._whole(folder, _in(folder, names)):
            self.unseen.add(folder)
        elif self._whole(f"{folder}/.git", set()):
            self.unseen.discard(f"{folder}/.git")

    def _whole(self, root: str, ignored: set[str]) -> bool:
        """Finds all of a file or folder, or nothing if it is too large."""
        full = os.path.join(self.top, root)
        if os.path.realpath(os.path.dirname(full)) != os.path.normpath(os.path.dirname(full)):
            return False
        try:
            waiting = {root: os.lstat(full)}
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)
        found, unseen, size = {}, [], 0
        while waiting:
            path, info = waiting.popitem()
            if path in ignored:
                unseen.append(path)
                continue
            found[path], size = info, size + info.st_size
            if stat.S_ISDIR(info.st_mode):
                waiting |= self._stat(self._list(path))
            if len(found) > MOST_FILES or size > LARGEST_SNAPSHOT:
                return False
        self.found |= found
        self.unseen.update(unseen)
        return True

    def _list(self, folder: str) -> set[str]:
        try:
            return _in(folder, os.listdir(os.path.join(self.top, folder)))
        except OSError:
            self.unseen.add(folder)
            return set()

    def _stat(self, paths: Iterable[str]) -> dict[str, os.stat_result]:
        items = {}
        for path in paths:
            try:
                info = os.lstat(f"{self.top}/{path}")
            except FileNotFoundError:
                continue
            except OSError:
                self.unseen.add(path)
                continue
            if is_junction(info):
                self.unseen.add(path)
            else:
                items[path] = info
        return items


def _in(folder: str, names: Iterable[str]) -> set[str]:
    return {join(folder, name) for name in names}


def _litter(git: Git, files: Collection[str]) -> set[str]:
    """These files, and the folders of litter that they are in, unless something in one is tracked."""
    tracked = git.fields("ls-files", "-z", "--", *(f"*{name}/*" for name in LITTER)) if files else []
    places = {place for path in files for place in lineage(path)}
    return set(filter(is_litter, places.difference(*map(lineage, tracked))))


def is_junction(info: os.stat_result) -> bool:
    """Windows has a kind of link that `stat` calls a folder."""
    return os.name == "nt" and getattr(info, "st_reparse_tag", 0) == getattr(stat, "IO_REPARSE_TAG_MOUNT_POINT", None)
