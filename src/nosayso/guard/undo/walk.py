"""Which paths a snapshot looks at. Paths are from the top of the working tree, as git spells them."""

from __future__ import annotations

import os
import stat
from itertools import islice

from nosayso.kernel.git import LITTER, Git
from nosayso.kernel.project import Project
from nosayso.kernel.tree import LARGEST_SNAPSHOT, is_litter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

MOST_FILES = 5000
"""In any one ignored folder or nested repository. A larger one is not held at all."""
MEMORY = ".nosayso/memory"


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


def vast_memory(project: Project) -> list[str]:
    """The project's bundle, if it is too large to be looked through at every prompt. It then counts as ignored."""
    try:
        with os.scandir(os.path.join(project.root, MEMORY)) as items:
            is_vast = next(islice(items, MOST_FILES, None), None)
    except OSError:
        return []
    return [f"{project.folder}/{MEMORY}".strip("/")] if is_vast else []


class Status:
    def __init__(self, git: Git, passed_over: Collection[str]) -> None:
        self.head = self.branch = ""
        self.ignored = set(passed_over)
        self.dirty: set[str] = set()
        options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all")
        specs = [f":(exclude,literal){path}" for path in passed_over]
        for line in git.fields("status", *options, "--untracked-files=normal", "--ignored=matching", "--", *specs):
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


class Walk:
    """Finds the paths to be held. It follows no link."""

    def __init__(self, top: str, status: Status) -> None:
        self.top, self.status = top, status
        self.found: dict[str, os.stat_result] = {}
        self.unseen: set[str] = set()
        self.held: set[str] = set()

    def tree(self) -> None:
        """All that is not ignored. Another agent's worktree is none of this one's business."""
        folders, ignored = [""], self.status.ignored | {".git", ".claude/worktrees"}
        while folders:
            folder = folders.pop()
            items = self._list(folder)
            if folder and f"{folder}/.git" in items:
                self._nested(folder)
                continue
            litter = [f"{folder}/{name}" for name in LITTER] if within(folder, self.status.dirty) else []
            for path in (items.keys() & ignored) | (items.keys() & litter):
                self.unseen.add(path)
                del items[path]
            self.found |= items
            folders += [path for path, info in items.items() if stat.S_ISDIR(info.st_mode)]

    def hold(self, threatened: set[str]) -> None:
        """Adds what is threatened among the rest. Caches come last, for there may not be room for all."""
        paths = {path for path in self.unseen if within(path, threatened)}
        paths |= {path for path in threatened if within(path, self.unseen)}
        for path in sorted(paths, key=lambda path: (is_litter(path), path)):
            if not within(path, self.held) and self._whole(path, set()):
                self.held.add(path)

    def _nested(self, folder: str) -> None:
        full = os.path.join(self.top, folder)
        options = ("-z", "--others", "--ignored", "--directory", "--exclude-standard")
        names = Git(Project(full, full)).fields("ls-files", *options, check=False)
        if not self._whole(folder, {f"{folder}/{name.rstrip('/')}" for name in [*names, ".git"]}):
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
                waiting |= self._list(path)
            if len(found) > MOST_FILES or size > LARGEST_SNAPSHOT:
                return False
        self.found |= found
        self.unseen.update(unseen)
        return True

    def _list(self, folder: str) -> dict[str, os.stat_result]:
        prefix, items = f"{folder}/" if folder else "", {}
        try:
            for item in os.scandir(os.path.join(self.top, folder)):
                try:
                    info = os.lstat(item)  # On Windows an entry's own `stat` gives other modes.
                except FileNotFoundError:
                    continue
                if is_junction(info):
                    self.unseen.add(prefix + item.name)
                else:
                    items[prefix + item.name] = info
        except OSError:
            self.unseen.add(folder)
        return items


def is_junction(info: os.stat_result) -> bool:
    """Windows has a kind of link that `stat` calls a folder."""
    return os.name == "nt" and getattr(info, "st_reparse_tag", 0) == getattr(stat, "IO_REPARSE_TAG_MOUNT_POINT", None)
