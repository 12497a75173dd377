"""Which of the things at stake are the person's. The agent may drop what it made itself."""

from __future__ import annotations

import os

from nosayso.guard.effect import within
from nosayso.guard.places import is_named
from nosayso.kernel import state, status
from nosayso.kernel.git import Git
from nosayso.kernel.tree import CLOCK_SLACK, Workspace, changed_at
from nosayso.work import stock
from nosayso.work.calls import Call, recent_calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session

IGNORED_FILE = "ignored.json"


def note_ignored(event: Event, session: Session) -> None:
    """Lists the person's ignored files at each prompt. Linux tells only when a file changed, not when it was made."""
    file, top = os.path.join(session.ledger.folder, IGNORED_FILE), session.project.top
    known, there = state.load(file), sorted(status.since(Git(session.project), event.time).ignored)
    if fresh := set(there).difference(known.get("seen", ())):
        calls = recent_calls(session.project, session.ledger) if known else []
        theirs = [name for name in fresh if not _is_during(calls, _changed(os.path.join(top, name)))]
        state.save(file, {"paths": [*known.get("paths", ()), *theirs], "seen": there})
    elif not known:
        state.save(file, {"paths": [], "seen": []})


def _is_during(calls: Sequence[Call], moment: float) -> bool:
    return any(call.start - CLOCK_SLACK <= moment <= (call.end or moment) for call in calls)


class Owners:
    def __init__(self, event: Event, session: Session) -> None:
        self.event, self.session = event, session
        self.top = session.project.top or session.project.root
        self.work = stock.load(session.ledger)
        self._earlier: list[Call] | None = None
        self._ignored: set[str] | None = None
        self.prompt = self.work.prompt if self.work else ""
        self.began: float = self.work.began if self.work else next(session.ledger.records(), {}).get("time", event.time)

    def persons_changes(self, top: str, paths: Sequence[str]) -> list[str]:
        """Those of some uncommitted files that are not the agent's alone."""
        if not self.work or top != self.top:
            return [path for path in paths if not self.is_new(path)]
        if any(_changed(path) >= self.work.seen.time - CLOCK_SLACK for path in paths):
            with stock.lock(self.session.ledger):
                self.work = stock.settle(self.event, self.session, Workspace(self.session.project))
        theirs = {os.path.join(top, os.path.normpath(name)) for name in self.work.others_files}
        return [path for path in paths if path.rstrip(os.sep) in theirs]

    def is_new(self, path: str) -> bool:
        """Whether the agent made a file that git does not follow."""
        if (moment := _changed(path)) < self.began:
            return False
        if self._earlier is None:  # The call in hand has not run, though it is on the record.
            self._earlier = [
                call for call in recent_calls(self.session.project, self.session.ledger) if call.start < self.event.time
            ]
            there = state.load(os.path.join(self.session.ledger.folder, IGNORED_FILE)).get("paths")
            self._ignored = there and {os.path.join(self.top, os.path.normpath(name)) for name in there}
        there, theirs = self._ignored, self._ignored or ()
        if path in theirs or not _is_during(self._earlier, moment):
            return False
        if not is_named(os.path.basename(path), "data"):
            return True
        return there is not None and within(path, self.top) and not any(within(path, folder) for folder in theirs)

    def are_older(self, paths: Sequence[str]) -> bool:
        """Whether none of these files has changed since the session began."""
        return all(_changed(path) < self.began for path in paths[:200])

    def has_read(self, path: str) -> bool:
        """Whether the agent has opened a file with its read tool."""
        calls = (record for record in self.session.ledger.records() if record.get("action") == "read")
        return any(os.path.realpath(read) == path for call in calls for read in call.get("paths", ()))


def _changed(path: str) -> float:
    try:
        return changed_at(os.lstat(path))
    except OSError:
        return 0
