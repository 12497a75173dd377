"""Every file and folder of a working tree as it really is, which is more than git sees.

Git calls a file clean whatever its permissions, and whatever line ends or filters made of its bytes. So an *entry* here
has the whole mode and the id of the raw bytes:

    040755              a folder
    100600 ID           a file (or 120000, a link) of which there is a copy
    100644 ID BLOB      one that git holds in HEAD as BLOB, perhaps with other line ends
    100644 ?SIZE-TIME   one that is not held
"""

from __future__ import annotations

import os
import stat
import time

from nosayso.guard.undo import baseline, refs
from nosayso.guard.undo.baseline import ABSENT, Baseline
from nosayso.guard.undo.walk import Walk, within
from nosayso.kernel import status
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project, find
from nosayso.kernel.tree import (
    LARGEST_FILE,
    LARGEST_SNAPSHOT,
    LINK,
    SETTLED,
    Store,
    Workspace,
    blob_id,
    changed_at,
    stamp_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from nosayso.guard.undo.baseline import Files

PATIENCE = 4.0
"""Seconds of reading files that git calls clean, after which it is believed. The others get as long again."""
MOST_LOOSE = 500
"""With more files than this that a baseline could stand for, a new one is made."""
MOST_NAMED = 8000
"""Characters of paths in one command line. Windows allows 32,767."""


class Snapshot(Record):
    top: str
    time: float
    files: Files
    """By path from the top, where the baseline does not stand for it: its entry, and what `stat` said of it."""
    refs: dict[str, str]
    unseen: Sequence[str] = ()
    """The files and folders that were passed over: ignored, or too large."""
    held: Sequence[str] = ()
    """Those among or within them that were looked at all the same."""
    threatened: Sequence[str] = ()
    baseline: Sequence[str] = ()

    def over(self, project: Project, paths: Iterable[str]) -> Files:
        """Those of these paths that it has, by itself or in its baseline."""
        shared = Baseline(project, self.baseline)
        return {path: file for path in paths if (file := self.files.get(path) or shared.file(path))[0]}


def take(project: Project, earlier: Snapshot | None, since: float, threatened: Collection[str] = ()) -> Snapshot:
    """The tree as it is now, and what is ignored in the `threatened` paths. It has the baseline of the `earlier` one.

    What git has said of the tree `since` that moment is not asked again.
    """
    began, workspace = time.time(), Workspace(project)
    git, earlier = workspace.git, earlier or Snapshot("", 0, {}, {})
    shared, walk = Baseline(project, earlier.baseline), Walk(git, status.since(git, since))
    head, branch = walk.status.head, walk.status.branch
    dropped = _dropped(workspace, shared.head, head) if shared.head else set()
    walk.tree(shared, set(shared.files()) if dropped is None else dropped | shared.touched(git))
    walk.hold(set(threatened))
    known = _still_held(workspace, earlier, walk)
    files: Files = dict.fromkeys(walk.outdated, ABSENT)
    files |= _Reader(project, walk, threatened).files(known, earlier.time - SETTLED)
    named = refs.read(git, head, branch) if project.top else {}
    return Snapshot(
        git.top, began, files, named, sorted(walk.unseen), sorted(walk.held), sorted(threatened), earlier.baseline
    )


def compacted(project: Project, snapshot: Snapshot) -> Snapshot:
    """The same, with a new baseline if that spares enough work."""
    old, settled = Baseline(project, snapshot.baseline), (snapshot.time - SETTLED) * 1e9
    loose = (
        path
        for path, file in snapshot.files.items()
        if (not file[0] or (_is_committed(file) and int(file[1].split()[2]) < settled)) and old.file(path) != (*file,)
    )
    if len(snapshot.files) <= MOST_LOOSE or sum(1 for _ in loose) <= MOST_LOOSE:
        return snapshot
    files = {path: file for path, file in (old.files() | snapshot.files).items() if file[0]}
    committed = {path: file for path, file in files.items() if _is_committed(file)}
    folders = ["", *(path for path, file in files.items() if is_folder(file[0]))]
    copies = baseline.make(project, snapshot.refs.get("HEAD", ""), committed, folders, snapshot.time)
    rest = files.keys() - Baseline(project, copies).files()
    return snapshot.replace(files={path: files[path] for path in rest}, baseline=copies)


def _is_committed(file: Sequence[str]) -> bool:
    return file[0].startswith("100") and is_gits(file[0])


def _dropped(workspace: Workspace, old: str, new: str) -> set[str] | None:
    """The paths that differ between two commits; None if that is not known."""
    try:
        return {change.path for change in workspace.between(old, new)}
    except Problem:
        return None


def _still_held(workspace: Workspace, earlier: Snapshot, walk: Walk) -> Files:
    """What an earlier snapshot had of the paths that were found. Git prunes what HEAD no longer has."""
    known, head = earlier.over(workspace.project, walk.found), earlier.refs.get("HEAD")
    dropped = _dropped(workspace, head, walk.status.head) if head else None
    return {
        path: file
        for path, file in known.items()
        if is_held(file[0]) and not (is_gits(file[0]) and (dropped is None or path in dropped))
    }


def with_top(project: Project, top: str) -> Project | None:
    """The project with the top that a snapshot's paths begin at. A `.git` that comes or goes can move the top."""
    project = find(project.root)
    if top == (project.top or project.root):
        return project
    return project.replace(top="") if top == project.root else None


def entry_of(full: str, info: os.stat_result, long_ids: bool) -> tuple[str, bytes | None]:
    """The entry that a path would have if its bytes were kept, and those bytes."""
    if stat.S_ISDIR(info.st_mode):
        return f"{info.st_mode:06o}", None
    try:
        if stat.S_ISLNK(info.st_mode):
            data = os.fsencode(os.readlink(full))
            return f"{LINK} {blob_id(data, long_ids)}", data
        if stat.S_ISREG(info.st_mode):
            with open(full, "rb", buffering=0) as file:
                data = file.read()
            return f"{info.st_mode:06o} {blob_id(data, long_ids)}", data
    except OSError:  # It is not ours to read, or has just gone.
        pass
    return not_held(info), None


def not_held(info: os.stat_result) -> str:
    return f"{info.st_mode:06o} ?{info.st_size}-{info.st_mtime_ns}"


def is_held(entry: str) -> bool:
    return "?" not in entry


def is_gits(entry: str) -> bool:
    return entry.count(" ") == 2


def is_folder(entry: str) -> bool:
    return entry.startswith("04")


def has_long_id(entry: str) -> bool:
    return any(len(part) == 64 for part in entry.split())


def same(one: str, other: str) -> bool:
    return one.split()[:2] == other.split()[:2]


def with_crlf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


class _Reader:
    """Gives each path its entry, and copies the bytes that git does not hold."""

    def __init__(self, project: Project, walk: Walk, threatened: Collection[str]) -> None:
        self.store, self.git, self.status, self.found = Store(project), walk.git, walk.status, walk.found
        self.threatened = set(threatened)
        self.deadline = time.monotonic() + PATIENCE
        self._blobs: dict[str, str] = {}
        self._sizes: dict[str, str] | None = None

    def files(self, known: Files, settled: float) -> Files:
        """What is `known` of a file holds if it has not changed since before that time."""
        files: Files = {}
        for path, info in self.found.items():
            if stat.S_ISDIR(info.st_mode):
                files[path] = (f"{info.st_mode:06o}", "")
            elif path in known and known[path][1] == stamp_of(info) and changed_at(info) < settled:
                files[path] = known[path]
        unread = {path: info for path, info in self.found.items() if path not in files}
        self._blobs = self._column(2, unread.keys() - self.status.changed.keys())
        for path, info in unread.items():
            files[path] = (self._read(path, info, known.get(path, ABSENT)[0]), stamp_of(info))
        return files

    def _read(self, path: str, info: os.stat_result, known: str) -> str:
        blob = self._blobs.get(path, "")
        largest = LARGEST_SNAPSHOT if within(path, self.threatened) else LARGEST_FILE
        if info.st_size > largest or time.monotonic() > self.deadline + (0 if blob else PATIENCE):
            return f"{info.st_mode:06o} {blob} {blob}" if blob and self._is_believed(path, info) else not_held(info)
        long_ids = len(self.status.head) == 64
        entry, data = entry_of(os.path.join(self.git.top, path), info, long_ids)
        if data is None or same(entry, known):
            return entry if data is None else known
        raw = entry.split()[1]
        if blob == raw or (
            blob and data == with_crlf(data) and blob == blob_id(data.replace(b"\r\n", b"\n"), long_ids)
        ):
            return f"{entry} {blob}"
        return entry if self.store.keep(raw, data) else not_held(info)

    def _is_believed(self, path: str, info: os.stat_result) -> bool:
        """Whether to take git's word that a file is clean."""
        if self._sizes is None:
            self._sizes = self._column(3, self._blobs.keys(), "--long")
        is_as_git_saw = stat.S_ISREG(info.st_mode) and changed_at(info) < self.status.time
        return is_as_git_saw and self._sizes.get(path) == str(info.st_size)

    def _column(self, number: int, paths: Collection[str], *options: str) -> dict[str, str]:
        """What HEAD's listing says of these paths."""
        if not (paths and self.status.head):
            return {}
        named = paths if sum(map(len, paths)) < MOST_NAMED else ()
        lines = self.git.fields("--literal-pathspecs", "ls-tree", "-r", "-z", *options, self.status.head, "--", *named)
        rows = (line.partition("\t") for line in lines)
        return {path: about.split()[number] for about, _, path in rows if path in paths}
