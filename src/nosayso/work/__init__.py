"""Who changed what in a session. The guard and the gate both rest on it, so it hears each event first.

This file runs at every tool call, so it only decides whether the rest is needed.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session

WORK_FILE = "work.json"


def handle(event: Event, session: Session) -> None:
    if session.project.bounded and (event.kind in ("start", "prompt") or _is_first_write(event, session)):
        from nosayso.work.stock import take_stock

        take_stock(event, session)


def _is_first_write(event: Event, session: Session) -> bool:
    """A session has no start event in a worktree that it moved to, or if the hooks came while it ran."""
    if event.kind != "call" or event.action not in ("write", "shell"):
        return False
    if os.path.exists(os.path.join(session.ledger.folder, WORK_FILE)):
        return False
    from nosayso.work.calls import writing_commands

    return event.action == "write" or writing_commands(event.text, event.dialect) != []
