"""The gate: when an agent stops, its work and its words are held against the repository.

This file runs at every tool call, so it only decides whether the rest is needed.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Verdict
    from nosayso.kernel.session import Session

WORK_FILE = "work.json"


def handle(event: Event, session: Session) -> Verdict | None:
    if not (session.project.top or session.project.configured):
        return None  # Any folder at all, perhaps the whole of a home folder.
    if event.kind == "stop":
        from nosayso.gate.stop import at_stop

        return at_stop(event, session)
    if event.kind in ("start", "prompt") or _is_first_write(event, session):
        from nosayso.gate.work import take_stock

        take_stock(event, session)
    elif event.kind == "result" and event.action == "shell" and not event.background:
        from nosayso.gate.runs import note_runs

        note_runs(event, session)
    return None


def _is_first_write(event: Event, session: Session) -> bool:
    """A session has no start event in a worktree that it moved to, or if the hooks came while it ran."""
    if event.kind != "call" or event.action not in ("write", "shell"):
        return False
    if os.path.exists(os.path.join(session.ledger.folder, WORK_FILE)):
        return False
    from nosayso.gate.calls import writing_commands

    return event.action == "write" or writing_commands(event.text) != []
