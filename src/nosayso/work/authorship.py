"""Whose change is it? The agent's, unless git brought it, another session made it, or no call of its was running."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from nosayso.kernel import state
from nosayso.kernel.lean import Record
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.tree import CLOCK_SLACK, Change, Tree, Workspace, changed_at
from nosayso.work.calls import Call, recent_calls

FORMATTER_GRACE = 5.0
"""Other hooks and editors format a file just after the agent has written it."""
ARRIVALS = ("checkout", "pull", "merge", "rebase", "commit (merge)", "clone")
"""How the reflog's entries begin when HEAD moved to other people's work."""


class Author(Record):
    actor: str = ""
    shared: bool = False
    """Somebody else may have had a hand in it."""


def attribute(
    workspace: Workspace, ledger: Ledger, old: Tree, new: Tree, changes: list[Change], calls: list[Call]
) -> Iterator[tuple[Change, Author | None]]:
    """Each change with its author, None for anybody else. Of a file that git also changed, only the agent's part."""
    ours = _Calls([call for call in calls if call.end is None or call.end >= old.time])
    theirs = _Calls(_neighbours_calls(workspace, ledger, old.time) if ours.calls else [])
    arrived, committed = _follow_head(workspace, old, new) if ours.calls else ({}, set())
    for change in changes:
        path = os.path.join(workspace.top, *change.path.split("/"))
        author = _author(path, _moment(path, old.time), ours, theirs)
        if author and change.path in arrived:
            if change.after == arrived[change.path] and change.path not in committed:
                author = None
            elif change.after == arrived[change.path] or change.path in old.files:
                author = author.replace(shared=True)
            else:
                change = change.replace(before=arrived[change.path])
        yield change, author


class _Calls:
    def __init__(self, calls: Sequence[Call]) -> None:
        self.calls = sorted(calls, key=lambda call: call.start)
        self._naming: dict[str, list[Call]] = {}
        for call in self.calls:
            for path in call.paths:
                self._naming.setdefault(path, []).append(call)
        self._broad = [call for call in self.calls if call.broad]

    def naming(self, path: str, moment: float | None) -> Call | None:
        """The last call that named the file, unless it began after the change and was not seen to run."""
        for call in reversed(self._naming.get(path, ())):
            if (call.end and not call.vague) or moment is None or moment >= call.start - _slack(moment):
                return call
        return None

    def running(self, moment: float | None) -> Call | None:
        """The call most likely to have written at that moment, or at any moment if it is not known."""
        calls = [call for call in self._broad if moment is None or _spans(call, moment)]
        return max(reversed(calls), key=_is_sure, default=None)


def _author(path: str, moment: float | None, ours: _Calls, theirs: _Calls) -> Author | None:
    named, running, rival = ours.naming(path, moment), ours.running(moment), theirs.naming(path, moment)
    if named:
        touched_since = moment and named.end and moment > named.end + FORMATTER_GRACE and not running
        return Author(named.actor, shared=bool(rival or touched_since))
    if not running or (rival and (moment is None or _spans(rival, moment))):
        return None
    busy = theirs.running(moment)
    return Author(running.actor, shared=not _is_sure(running) or bool(busy and busy.writers))


def _is_sure(call: Call) -> bool:
    """While only tests run, or after an interruption, it is as likely to be the person who writes."""
    return call.writers > 0 and not call.vague


def _spans(call: Call, moment: float) -> bool:
    return call.start - _slack(moment) <= moment <= (call.end or moment)


def _slack(moment: float) -> float:
    return 2 if moment.is_integer() else CLOCK_SLACK  # Some file systems keep whole seconds, FAT even ones.


def _moment(path: str, since: float) -> float | None:
    """When the file changed. Unknown if it is gone, or came here in a folder that was moved."""
    try:
        moment = changed_at(os.lstat(path))
    except OSError:
        return None
    return moment if moment >= since - CLOCK_SLACK and not os.path.isdir(path) else None


def _neighbours_calls(workspace: Workspace, ledger: Ledger, since: float) -> list[Call]:
    calls = []
    for other in Ledger.all_of(workspace.project, since=since - CLOCK_SLACK):
        if other.name != ledger.name:
            calls += recent_calls(workspace.project, other)
    return [call for call in calls if call.end is None or call.end >= since]


def _follow_head(workspace: Workspace, old: Tree, new: Tree) -> tuple[dict[str, str], set[str]]:
    """The entries that came with other people's commits, and the paths in commits that were made here."""
    arrived: dict[str, str] = {}
    committed: set[str] = set()
    at = old.head
    steps = _reflog(workspace, old) if old.head != new.head else []
    for (commit, arrival), (_, next_arrival) in zip(steps, [*steps[1:], ("", None)], strict=False):
        if arrival != next_arrival:  # A rebase takes the agent's commits off and puts them back: only its sum counts.
            changes = list(workspace.between(at, commit))
            arrived |= {change.path: change.after for change in changes if arrival}
            committed |= {change.path for change in changes if not arrival}
            at = commit
    return arrived, committed


def _reflog(workspace: Workspace, old: Tree) -> list[tuple[str, bool]]:
    """Where HEAD has been since that tree, and whether each step was an arrival."""
    log = state.read(workspace.reflog) or b""
    if log[old.reflog :].startswith(old.head.encode() or b"0"):
        rows = (os.fsdecode(row) for row in log[old.reflog :].splitlines())
        return [(row.split()[1], row.partition("\t")[2].startswith(ARRIVALS)) for row in rows]
    steps = []  # The file has been rewritten, or the repository keeps its refs in tables.
    for line in workspace.git.text("reflog", "-1000", "--date=unix", "--format=%H %gd %gs", "HEAD").splitlines():
        commit, selector, subject = (*line.split(" ", 2), "")[:3]
        if commit == old.head and int(selector.rpartition("{")[2].rstrip("}")) <= old.time:
            break
        steps.append((commit, subject.startswith(ARRIVALS)))
    return steps[::-1]
