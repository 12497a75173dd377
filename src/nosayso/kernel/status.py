"""What `git status` says of a working tree. Git looks at every file to answer, so a hook's modules share one answer."""

from __future__ import annotations

import time

from nosayso.kernel.git import LITTER, Git
from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

# Looking into a submodule would run the filters in its own config.
STATUS = ("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=all")
UNTRACKED, IGNORED = "??", "!!"
WORKTREES = ".claude/worktrees"
"""Other agents' checkouts of the same repository."""


class Row(Record):
    path: str
    """From the top. A folder that is listed whole ends in a slash."""
    code: str
    """`UNTRACKED`, `IGNORED`, or git's letters for the index and for the file, with a dot for no change."""
    in_head: str = ""
    """Its entry there."""
    mode: str = ""
    """The one that git sees now."""


class Status(Record):
    time: float
    """Just before git was asked."""
    head: str
    """Empty before the first commit."""
    branch: str
    """Empty while HEAD is detached."""
    changed: dict[str, Row]
    """By path, the files that may differ from HEAD. A nested repository is listed as one."""
    ignored: set[str]
    """A folder that a pattern matches is listed as one."""
    litter: set[str]
    """The files that are neither tracked nor ignored, and are nobody's work."""


_latest: dict[str, Status] = {}


def now(git: Git) -> Status:
    began = time.time()
    lines = git.fields(*STATUS, "--branch", "--no-ahead-behind", "--untracked-files=all", "--ignored=matching")
    about = dict(line[2:].split(" ", 1) for line in lines if line[0] == "#")
    head, branch = about["branch.oid"].replace("(initial)", ""), about["branch.head"].replace("(detached)", "")
    status = Status(began, head, branch, {}, set(), set())
    for row in rows(lines):
        path = row.path.rstrip("/")
        if row.code == IGNORED:
            status.ignored.add(path)
        elif row.code == UNTRACKED and is_litter(row.path):
            status.litter.add(path)
        else:
            status.changed.setdefault(path, row)  # One that has left the index is listed again, as untracked.
    _latest.clear()
    _latest[git.top] = status
    return status


def since(git: Git, moment: float) -> Status:
    """An answer that is no older than this moment."""
    latest = _latest.get(git.top)
    return latest if latest and moment < latest.time <= time.time() else now(git)


def rows(lines: Iterable[str]) -> Iterator[Row]:
    """Reads the fields that the command `STATUS` gives."""
    for line in lines:
        if line[0] == "1":
            *parts, path = line.split(" ", 8)
            yield Row(path, parts[1], entry(parts[3], parts[6]), parts[5])
        elif line[0] == "u":
            *parts, path = line.split(" ", 10)
            yield Row(path, parts[1], entry(parts[4], parts[8]), parts[6])
        elif line[0] != "#":
            yield Row(line[2:], line[0] * 2)


def ignored_or_litter(git: Git) -> set[str]:
    """Looks at no tracked file. A folder that has nothing else in it is listed as one."""
    litter = (f"--exclude={name}" for name in (*LITTER, f"**/{WORKTREES}/"))
    listed = git.fields("ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-standard", *litter)
    return {path.rstrip("/") for path in listed}


def entry(mode: str, blob: str) -> str:
    return "" if mode == "000000" else f"{mode} {blob}"


def is_litter(path: str) -> bool:
    return any(part in LITTER for part in path.split("/")) or f"{WORKTREES}/" in path
