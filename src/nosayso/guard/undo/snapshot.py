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
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project
from nosayso.kernel.tree import (
    LARGEST_FILE,
    LARGEST_SNAPSHOT,
    LINK,
    SETTLED,
    Store,
    blob_id,
    changed_at,
    is_litter,
    stamp_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

MOST_FILES = 5000
"""In any one ignored folder or nested repository. A larger one is not held at all."""
PATIENCE = 4.0
"""Seconds of reading files. What is left over is read at the next snapshot."""


class Snapshot(Record):
    time: float
    files: dict[str, Sequence[str]]
    """By path from the top of the working tree: its entry, and what `stat` said of it."""
    refs: dict[str, str]
    unseen: Sequence[str] = ()
    """The files and folders that were passed over: ignored, or too large."""
    held: Sequence[str] = ()
    """Those among or within them that were looked at all the same."""


def take(project: Project, earlier: Snapshot | None = None, threatened: Collection[str] = ()) -> Snapshot:
    """The tree as it is now, and what is ignored in the `threatened` paths. Only files touched since are read."""
    began, git = time.time(), Git(project)
    status = _Status(git)
    walk = _Walk(git.top, status.ignored)
    walk.tree()
    walk.hold(set(threatened))
    reader = _Reader(Store(project), git, status, earlier, threatened)
    files: dict[str, Sequence[str]] = {path: reader.file(path, info) for path, info in walk.found.items()}
    named = refs.read(git, status.head, status.branch) if project.top else {}
    return Snapshot(began, files, named, walk.unseen, walk.held)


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


def same(one: str, other: str) -> bool:
    return one.split()[:2] == other.split()[:2]


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it, up to "" for the top."""
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""


def within(path: str, folders: Collection[str]) -> bool:
    return bool(folders) and any(folder in folders for folder in lineage(path))


def with_crlf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


class _Status:
    def __init__(self, git: Git) -> None:
        self.head = self.branch = ""
        self.ignored: set[str] = set()
        self.dirty: set[str] = set()
        options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all")
        for line in git.fields("status", *options, "--untracked-files=normal", "--ignored=matching"):
            if line.startswith("# branch.oid "):
                self.head = line.split()[2].replace("(initial)", "")
            elif line.startswith("# branch.head "):
                self.branch = line.split()[2].replace("(detached)", "")
            elif line[0] != "#":
                path = line.split(" ", {"1": 8, "u": 10}.get(line[0], 1))[-1].rstrip("/")
                if line[0] == "!" or (line[0] == "?" and is_litter(path)):
                    self.ignored.add(path)
                else:
                    self.dirty.add(path)


class _Walk:
    """Finds the paths to be held. It follows no link."""

    def __init__(self, top: str, ignored: set[str]) -> None:
        self.top, self.ignored = top, ignored
        self.found: dict[str, os.stat_result] = {}
        self.unseen: list[str] = []
        self.held: list[str] = []

    def tree(self) -> None:
        folders = [""]
        while folders:
            folder = folders.pop()
            items = self._list(folder)
            if folder and f"{folder}/.git" in items:
                self._nested(folder)
                continue
            for path, info in items.items():
                is_dir = stat.S_ISDIR(info.st_mode)
                if path in self.ignored or path in (".git", ".claude/worktrees"):
                    self.unseen.append(path)
                    continue
                self.found[path] = info
                if is_dir:
                    folders.append(path)

    def hold(self, threatened: set[str]) -> None:
        unseen = set(self.unseen)
        inside = [path for path in threatened if within(path, unseen) and path not in unseen]
        for path in sorted([path for path in unseen if within(path, threatened)] + inside):
            if not within(path, self.held) and self._whole(path, set()):
                self.held.append(path)

    def _nested(self, folder: str) -> None:
        full = os.path.join(self.top, folder)
        options = ("-z", "--others", "--ignored", "--directory", "--exclude-standard")
        names = Git(Project(full, full)).fields("ls-files", *options, check=False)
        if not self._whole(folder, {f"{folder}/{name.rstrip('/')}" for name in [*names, ".git"]}):
            self.unseen.append(folder)
        elif self._whole(f"{folder}/.git", set()):
            self.unseen.remove(f"{folder}/.git")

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
                waiting |= self._list(path)
            if len(found) > MOST_FILES or size > LARGEST_SNAPSHOT:
                return False
        self.found |= found
        self.unseen += unseen
        return True

    def _list(self, folder: str) -> dict[str, os.stat_result]:
        prefix, items = f"{folder}/" if folder else "", {}
        try:
            for item in os.scandir(os.path.join(self.top, folder)):
                try:
                    info = item.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                if is_junction(info):
                    self.unseen.append(prefix + item.name)
                else:
                    items[prefix + item.name] = info
        except OSError:
            self.unseen.append(folder)
        return items


def is_junction(info: os.stat_result) -> bool:
    """Windows has a kind of link that `stat` calls a folder."""
    return os.name == "nt" and getattr(info, "st_reparse_tag", 0) == getattr(stat, "IO_REPARSE_TAG_MOUNT_POINT", None)


class _Reader:
    """Gives each path its entry, and copies the bytes that git does not hold."""

    def __init__(
        self, store: Store, git: Git, status: _Status, earlier: Snapshot | None, threatened: Collection[str]
    ) -> None:
        self.store, self.git, self.status, self.threatened = store, git, status, set(threatened)
        self.known = earlier.files if earlier else {}
        self.settled = earlier.time - SETTLED if earlier else 0
        self.same_head = bool(earlier and earlier.refs.get("HEAD", "") == status.head)
        self.deadline = time.monotonic() + PATIENCE
        self._in_head: dict[str, str] | None = None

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
        is_large = info.st_size > (LARGEST_SNAPSHOT if within(path, self.threatened) else LARGEST_FILE)
        if is_large or time.monotonic() > self.deadline:
            blob = "" if path in self.status.dirty or not stat.S_ISREG(info.st_mode) else self._blob(path)
            if blob and is_large and self.git.text("cat-file", "-s", blob) != str(info.st_size):
                blob = ""
            return f"{info.st_mode:06o} {blob} {blob}" if blob else not_held(info)
        long_ids = len(self.status.head) == 64
        entry, data = entry_of(os.path.join(self.git.top, path), info, long_ids)
        if data is None or same(entry, known):
            return entry if data is None else known
        raw = entry.split()[1]
        blob = "" if within(path, self.status.dirty) else self._blob(path)
        if blob == raw or (
            blob and data == with_crlf(data) and blob == blob_id(data.replace(b"\r\n", b"\n"), long_ids)
        ):
            return f"{entry} {blob}"
        return entry if self.store.keep(raw, data) else not_held(info)

    def _blob(self, path: str) -> str:
        if self._in_head is None:
            lines = self.git.fields("ls-tree", "-r", "-z", self.status.head) if self.status.head else []
            self._in_head = {name: about.split()[2] for about, _, name in (line.partition("\t") for line in lines)}
        return self._in_head.get(path, "")
