"""What reached a repository's main line, and what became of it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nosayso.diff.files import is_a
from nosayso.kernel.git import Git
from nosayso.kernel.prune import DAY

YOUNG = 21 * DAY
"""A line that is rewritten sooner than this is rework."""
HOT = 3 * DAY
"""A fix of lines this young shows that the change which brought them failed."""
BATCH = 200
"""Patches held at once."""
_FIX = re.compile(
    r"(?im)\A(?:Merge .*\n+)?\W*(?:(?:hot|bug)?fix(?:e[sd])?|revert)\b(?!.*\b(?:typo|lint|docs?|tests?|ci)\b)"
)
_BLAMES = re.compile(r"(?im)^(?:This reverts commit|Fixes:) ([0-9a-f]{7,})\b")


@dataclass
class Landing:
    """A commit of the main line: a merge with all that it brought, or a commit by itself."""

    id: str
    time: int
    began: int
    """When the first of its commits was written."""
    message: str
    """Its own, and then those of the commits that it brought."""
    commits: list[str]
    added: int = 0
    reworked: int = 0
    """Of the lines that it added."""
    restored: int = 0
    """When it was reverted or fixed; 0 if it did not fail."""


def landings(git: Git, branch: str, since: float) -> list[Landing]:
    """The oldest first."""
    found = list(_main_line(git, branch, since))
    by_prefix = {commit[:7]: landing for landing in found for commit in landing.commits}
    writers: dict[int, Landing] = {}
    for landing, (added, removed) in zip(found, _patches(git, found), strict=True):
        undone = [writer for line in removed - added if (writer := writers.pop(line, None))]
        for writer in undone:
            writer.reworked += landing.time - writer.time < YOUNG
        landing.added = len(added - removed)
        writers |= dict.fromkeys(added - removed, landing)
        named = [by_prefix.get(commit[:7]) for commit in _BLAMES.findall(landing.message)]
        for failed in named or _mended(landing, undone, len(removed - added), by_prefix):
            if failed and failed is not landing:
                failed.restored = failed.restored or landing.time
    return found


def _mended(fix: Landing, undone: Sequence[Landing], removed: int, known: dict[str, Landing]) -> list[Landing]:
    """The recent landing that wrote most of the lines which a fix takes out."""
    recent = Counter(writer.id[:7] for writer in undone if fix.time - writer.time < HOT)
    return [known[name] for name, count in recent.items() if 2 * count > removed and _FIX.match(fix.message)]


def _main_line(git: Git, branch: str, since: float) -> Iterator[Landing]:
    # A branch may be long in the making, so its commits are looked for further back.
    shape, far = "--format=%H%x01%P%x01%at%x01%ct%x01%B", max(0, int(since) - 365 * DAY)
    rows = {
        row[0]: row
        for row in (text.split("\1", 4) for text in git.fields("log", "-z", shape, f"--max-age={far}", branch, "--"))
    }
    line, commit = [], git.commit(branch)
    while commit in rows:
        line.append(commit)
        commit = rows[commit][1].partition(" ")[0]
    for commit in reversed(line):
        brought, waiting = [], [commit]
        while waiting:
            if row := rows.pop(waiting.pop(), None):
                brought.append(row)
                waiting += row[1].split()
        if (time := int(brought[0][3])) >= since:
            began, message = min(int(row[2]) for row in brought), "\n".join(row[4] for row in brought)
            yield Landing(commit, time, began, message, [row[0] for row in brought])


def _patches(git: Git, found: Sequence[Landing]) -> Iterator[tuple[set[int], set[int]]]:
    """For each, the lines added and removed, known by their words: one that is moved or indented is in both."""
    options = ("--no-walk=unsorted", "--first-parent", "--root", "-p", "-U0", "--no-ext-diff", "--no-textconv")
    plain = ("--no-color", "--no-prefix", "--format=%x00")
    for start in range(0, len(found), BATCH):
        output = git.run("log", *options, *plain, *(landing.id for landing in found[start : start + BATCH]), "--")
        for patch in (b"\n" + output).split(b"\n\0")[1:]:
            yield _lines(patch)


def _lines(patch: bytes) -> tuple[set[int], set[int]]:
    sides: dict[bytes, set[int]] = {b"+": set(), b"-": set()}
    for file in patch.split(b"\ndiff --git ")[1:]:
        head, _, hunks = file.partition(b"\n@@")
        path = head.partition(b"\n")[0].rpartition(b" ")[2].decode(errors="replace")
        if not any(is_a(kind, path) for kind in ("foreign", "fixtures", "locks", "prose")):
            for line in hunks.split(b"\n"):
                if line[:1] in sides and len(words := b"".join(line[1:].split())) > 8:  # A `}` is anybody's.
                    sides[line[:1]].add(hash(words))
    return sides[b"+"], sides[b"-"]
