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

from nosayso.guard.undo import refs
from nosayso.guard.undo.walk import Status, Walk, vast_memory, within
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project, find
from nosayso.kernel.tree import (
    LARGEST_FILE,
    LARGEST_SNAPSHOT,
    LINK,
    SETTLED,
    Store,
    blob_id,
    changed_at,
    stamp_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

PATIENCE = 4.0
"""Seconds of reading files that git calls clean, after which it is believed. The others get as long again."""


class Snapshot(Record):
    top: str
    time: float
    files: dict[str, Sequence[str]]
    """By path from the top of the working tree: its entry, and what `stat` said of it."""
    refs: dict[str, str]
    unseen: Sequence[str] = ()
    """The files and folders that were passed over: ignored, or too large."""
    held: Sequence[str] = ()
    """Those among or within them that were looked at all the same."""
    threatened: Sequence[str] = ()


def take(project: Project, earlier: Snapshot | None = None, threatened: Collection[str] = ()) -> Snapshot:
    """The tree as it is now, and what is ignored in the `threatened` paths. Only files touched since are read."""
    began, git = time.time(), Git(project)
    status = Status(git, vast_memory(project))
    walk = Walk(git.top, status)
    walk.tree()
    walk.hold(set(threatened))
    reader = _Reader(Store(project), git, status, earlier, threatened)
    files: dict[str, Sequence[str]] = {path: reader.file(path, info) for path, info in walk.found.items()}
    named = refs.read(git, status.head, status.branch) if project.top else {}
    return Snapshot(git.top, began, files, named, sorted(walk.unseen), sorted(walk.held), sorted(threatened))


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

    def __init__(
        self, store: Store, git: Git, status: Status, earlier: Snapshot | None, threatened: Collection[str]
    ) -> None:
        self.store, self.git, self.status, self.threatened = store, git, status, set(threatened)
        self.known = earlier.files if earlier else {}
        self.settled = earlier.time - SETTLED if earlier else 0
        self.same_head = bool(earlier and earlier.refs.get("HEAD", "") == status.head)
        self.deadline = time.monotonic() + PATIENCE
        self._blobs: dict[str, str] | None = None
        self._sizes: dict[str, str] | None = None

    def file(self, path: str, info: os.stat_result) -> tuple[str, str]:
        if stat.S_ISDIR(info.st_mode):
            return f"{info.st_mode:06o}", ""
        stamp = stamp_of(info)
        entry, known_stamp = self.known.get(path, ("", ""))
        if not is_held(entry) or not (self.same_head or entry.split()[2:] in ([], [self._blob(path)])):
            entry = ""  # Git prunes what HEAD no longer has.
        if entry and stamp == known_stamp and changed_at(info) < self.settled:
            return entry, stamp
        return self._read(path, info, entry), stamp

    def _read(self, path: str, info: os.stat_result, known: str) -> str:
        blob = "" if within(path, self.status.dirty) else self._blob(path)
        largest = LARGEST_SNAPSHOT if within(path, self.threatened) else LARGEST_FILE
        if info.st_size > largest or time.monotonic() > self.deadline + (0 if blob else PATIENCE):
            believed = blob and stat.S_ISREG(info.st_mode) and self._size(path) == str(info.st_size)
            return f"{info.st_mode:06o} {blob} {blob}" if believed else not_held(info)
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

    def _blob(self, path: str) -> str:
        if self._blobs is None:
            self._blobs = self._column(2)
        return self._blobs.get(path, "")

    def _size(self, path: str) -> str:
        if self._sizes is None:
            self._sizes = self._column(3, "--long")
        return self._sizes.get(path, "")

    def _column(self, number: int, *options: str) -> dict[str, str]:
        lines = self.git.fields("ls-tree", "-r", "-z", *options, self.status.head) if self.status.head else []
        return {name: about.split()[number] for about, _, name in (line.partition("\t") for line in lines)}
