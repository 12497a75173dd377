"""The working tree at one moment: HEAD, plus the raw bytes and modes of whatever differs from it.

A file's *entry* is its mode and its blob id as git spells them, or "" if it does not exist. Bytes that git does not
hold are kept in the state folder: git's own store would normalise line ends, prune them, or push them.
"""

from __future__ import annotations

import os
import stat
import sys

from nosayso.kernel import state, status
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Record, digest, to_json
from nosayso.kernel.project import Project
from nosayso.kernel.prune import note_growth
from nosayso.kernel.status import is_litter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

LINK, REPOSITORY = "120000", "160000"
LARGEST_FILE = 20 << 20
"""A larger file is told from its other versions by size and time, and no copy of it is kept."""
LARGEST_SNAPSHOT = 200 << 20
"""Bytes copied at one capture. Files past that are still fingerprinted."""
BATCH = 32 << 20
SETTLED = 2.0
"""Seconds after which a file cannot change again without its time changing, on the coarsest file system."""
CLOCK_SLACK = 0.02
"""File times come from a coarser clock than ours."""


class Change(Record):
    path: str
    before: str
    after: str

    @property
    def status(self) -> str:
        return "changed" if self.before and self.after else "added" if self.after else "removed"


class Tree(Record):
    head: str
    """Empty before the first commit."""
    files: dict[str, Sequence[str]]
    """By path from the top of the working tree: its entry, its entry in HEAD, and what `stat` said of it."""
    time: float = 0
    reflog: int = 0
    """How many bytes HEAD's reflog had. Its own times are too coarse to tell what came later."""

    @property
    def fingerprint(self) -> str:
        return digest(to_json([self.head, sorted((path, file[0]) for path, file in self.files.items())]))[:40]

    def without(self, changes: Iterable[Change]) -> Tree:
        """This tree with some of the changes that led to it taken back."""
        files = dict(self.files)
        for change in changes:
            in_head = files.pop(change.path, ("", change.after))[1]
            if change.before != in_head:
                files[change.path] = (change.before, in_head, "")
        return self.replace(files=files)


class Workspace:
    """A working tree, and the store that its snapshots share."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.git = Git(project)
        self.top = self.git.top
        self._store = Store(project)

    def capture(self, earlier: Tree | None = None, keep: bool = True, is_unmoved: bool = False) -> Tree:
        """The tree as it is now. Files that have not been touched since `earlier` are not read again.

        If it `is_unmoved` since the last capture, git is not asked again.
        """
        self._store.room = LARGEST_SNAPSHOT if keep else 0
        now, known = status.since(self.git, 0) if is_unmoved else status.now(self.git), earlier.files if earlier else {}
        files: dict[str, Sequence[str]] = {}
        for path, (in_head, mode) in self._suspects(now).items():
            entry, stamp = self._entry(path, mode, len(now.head) == 64, known.get(path), now.time)
            if entry != in_head:
                files[path] = (entry, in_head, stamp)
        return Tree(now.head, files, now.time, os.path.getsize(self.reflog) if os.path.isfile(self.reflog) else 0)

    @property
    def reflog(self) -> str:
        return os.path.join(self.project.git_dir, "logs", "HEAD") if self.project.top else ""

    def changes(self, old: Tree, new: Tree) -> list[Change]:
        """What differs in content. A commit alone changes nothing."""
        committed = {change.path: change for change in self.between(old.head, new.head)}
        changes = []
        for path in sorted(committed.keys() | old.files.keys() | new.files.keys()):
            if not (heads := committed.get(path)):
                in_both = (old.files.get(path) or new.files[path])[1]
                heads = Change(path, in_both, in_both)
            before, after = old.files.get(path, [heads.before])[0], new.files.get(path, [heads.after])[0]
            if before != after:
                changes.append(Change(path, before, after))
        return changes

    def between(self, old: str, new: str) -> Iterator[Change]:
        """What differs between two commits. "" is the time before the first."""
        if old == new:
            return
        empty = "" if old and new else self.git.text("hash-object", "-t", "tree", "--stdin")
        options = ("-r", "-z", "--no-renames", "--ignore-submodules=all")
        try:
            fields = self.git.fields("diff-tree", *options, old or empty, new or empty)
        except Problem:
            if pruned := [commit for commit in (old, new) if commit and not self.git.commit(commit)]:
                raise Problem(f"git no longer has the commit {pruned[0][:10]}, so what changed is not known.") from None
            raise
        yield from raw_changes(fields)

    def read(self, entries: Iterable[str], largest: int = sys.maxsize) -> Iterator[tuple[str, bytes]]:
        """The bytes of the entries that were kept, here or by git, and are no larger than this."""
        wanted: dict[str, list[str]] = {}
        for entry in set(filter(None, entries)):
            file = self.project.state("objects", blob := entry.partition(" ")[2])
            if not os.path.exists(file):
                wanted.setdefault(blob, []).append(entry)
            elif os.path.getsize(file) <= largest:
                yield entry, state.read(file) or b""
        for blob, data in read_blobs(self.git, wanted, largest):
            yield from ((entry, data) for entry in wanted[blob])

    def paths(self) -> list[str]:
        """Every file there is now that is not ignored. A nested repository is listed as one."""
        tracked = self.git.fields("ls-files", "-z", "--cached")
        others = self.git.fields("ls-files", "-z", "--others", "--exclude-standard")
        return list(dict.fromkeys([*tracked, *(path.rstrip("/") for path in others if not is_litter(path))]))

    def _suspects(self, now: status.Status) -> dict[str, tuple[str, str]]:
        """For each path that may differ from HEAD, its entry there and the mode that git sees now."""
        listed = {path: (entry, entry[:6]) for path, entry in self._unwatched().items()}
        listed |= {path: (row.in_head, row.mode) for path, row in now.changed.items()}
        if os.path.exists(os.path.join(self.top, ".gitmodules")):
            query = ("config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$")
            listed |= {line.partition("\n")[2]: ("", "") for line in self.git.fields(*query, check=False)}
        return listed

    def _unwatched(self) -> dict[str, str]:
        """The entries of the files that `git status` has been told not to look at. Kept until the index changes."""
        index, file = os.path.join(self.project.git_dir, "index"), self.project.state("unwatched.json")
        if not (self.project.top and os.path.exists(index)):
            return {}
        stamp, known = stamp_of(os.stat(index)), state.load(file)
        if known.get("index") == stamp:
            return dict(known["entries"])
        entries = {}
        for row in (row for row in self.git.fields("ls-files", "-z", "-v", "--stage") if row[0] in "hsS"):
            path = row.partition("\t")[2]
            if row[0] == "h" or os.path.lexists(os.path.join(self.top, path)):  # Else the checkout is sparse.
                entries[path] = status.entry(*row.split()[1:3])
        try:
            state.save(file, {"index": stamp, "entries": entries})
        except OSError:  # Only speed is lost.
            pass
        return entries

    def _entry(self, path: str, mode: str, long_ids: bool, known: Sequence[str] | None, now: float) -> tuple[str, str]:
        full = os.path.join(self.top, path)
        try:
            info = os.lstat(full)
            stamp = stamp_of(info)
            if stat.S_ISDIR(info.st_mode):
                return self._nested(full), ""
            if known and known[2] == stamp:
                return known[0], stamp
            if stat.S_ISLNK(info.st_mode):
                mode, data = LINK, os.fsencode(os.readlink(full))
            else:
                runs = info.st_mode & stat.S_IXUSR and sys.platform != "win32"
                mode = mode if mode.startswith("100") else "100755" if runs else "100644"
                if info.st_size > LARGEST_FILE or not stat.S_ISREG(info.st_mode) or not os.access(full, os.R_OK):
                    return f"{mode} {digest(stamp)[:40]}", stamp
                with open(full, "rb") as file:
                    data = file.read()
        except (FileNotFoundError, NotADirectoryError):
            return "", ""
        self._store.keep(blob := blob_id(data, long_ids), data)
        return f"{mode} {blob}", stamp if changed_at(info) < now - SETTLED else ""

    def _nested(self, folder: str) -> str:
        is_inside = os.path.realpath(folder).startswith(os.path.join(self.top, ""))
        if not (is_inside and os.path.exists(os.path.join(folder, ".git"))):
            return ""
        return f"{REPOSITORY} {Workspace(Project(folder, folder)).capture(keep=False).fingerprint}"


class Store:
    """Takes copies of bytes, named by their blob ids, until it has no room left."""

    def __init__(self, project: Project, room: int = LARGEST_SNAPSHOT) -> None:
        self.project, self.room = project, room

    def keep(self, blob: str, data: bytes) -> bool:
        """Whether there is a copy now."""
        file = self.project.state("objects", blob)
        try:
            os.utime(file)  # Pruning spares what is fresh.
        except FileNotFoundError:
            if len(data) >= self.room:
                return False
            self.room -= len(data)
            state.write(file, data)
            note_growth(self.project, len(data))
        return True


def raw_changes(fields: Sequence[str]) -> Iterator[Change]:
    """Reads git's raw format of a diff."""
    for line, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = line[1:].split()
        yield Change(path, status.entry(old_mode, old_id), status.entry(new_mode, new_id))


def blob_sizes(git: Git, blobs: Iterable[str]) -> dict[str, int]:
    """Of those that git has."""
    request = "".join(f"{blob}\n" for blob in blobs).encode()
    rows = map(str.split, git.run("cat-file", "--batch-check", stdin=request).decode().splitlines() if request else ())
    return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}


def read_blobs(git: Git, blobs: Iterable[str], largest: int = sys.maxsize) -> Iterator[tuple[str, bytes]]:
    """Asks for many at a time, but not for more than fit in memory."""
    sizes = [(blob, size) for blob, size in blob_sizes(git, blobs).items() if size <= largest]
    while sizes:
        batch, total, end = [], 0, 0
        while sizes and total < BATCH:
            batch.append(sizes.pop())
            total += batch[-1][1]
        output = git.run("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob, _ in batch).encode())
        for blob, size in batch:
            start = output.index(b"\n", end) + 1
            yield blob, output[start : start + size]
            end = start + size + 1


def blob_id(data: bytes, long: bool) -> str:
    import hashlib

    hashed = hashlib.new("sha256" if long else "sha1", b"blob %d\0" % len(data))
    hashed.update(data)
    return hashed.hexdigest()


def stamp_of(info: os.stat_result) -> str:
    """On Windows a change of mode moves no time."""
    return f"{info.st_mode} {info.st_size} {info.st_mtime_ns} {info.st_ctime_ns}"


def changed_at(info: os.stat_result) -> float:
    """`ctime` cannot be set back and moves on a rename too, but on Windows it is the time of creation."""
    return max(info.st_mtime, info.st_ctime) if sys.platform == "win32" else info.st_ctime
