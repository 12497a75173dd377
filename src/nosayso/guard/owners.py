"""Which of the things at stake are the person's. The agent may drop what it made itself."""

from __future__ import annotations

import os

from nosayso.guard.effect import within
from nosayso.guard.places import is_named
from nosayso.kernel import state
from nosayso.kernel.git import Git
from nosayso.kernel.tree import Workspace, changed_at
from nosayso.work import stock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session

IGNORED_FILE = "ignored.json"
CLOCK_SLACK = 0.02


def note_ignored(session: Session) -> None:
    """Linux does not tell when a file was made, so an old database that was just used looks like a new one."""
    if not os.path.exists(file := os.path.join(session.ledger.folder, IGNORED_FILE)):
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        state.save(file, {"paths": Git(session.project).fields("ls-files", *options, check=False)})


class Owners:
    def __init__(self, event: Event, session: Session) -> None:
        self.event, self.session = event, session
        self.top = session.project.top or session.project.root
        self.work = stock.load(session.ledger)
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
        """Whether a file that git does not follow came about during the session."""
        if _changed(path) < self.began:
            return False
        if not is_named(os.path.basename(path), "data"):
            return True
        there = state.load(os.path.join(self.session.ledger.folder, IGNORED_FILE)).get("paths")
        if there is None or not within(path, self.top):
            return False
        return not any(within(path, os.path.join(self.top, os.path.normpath(name))) for name in there)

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
