"""The way back: snapshots at each turn's start and before risky calls, and what `nosayso undo` makes of them.

This file runs at every tool call, so it only decides whether the rest is needed.
"""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.lean import digest
from nosayso.work import WORK_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.event import Event
    from nosayso.kernel.ledger import Ledger
    from nosayso.kernel.project import Project
    from nosayso.kernel.session import Session

MARK_FILE = "undo.json"
"""In a run's folder: how far its present turn has been accounted for."""


def before_call(event: Event, session: Session, threatened: Sequence[str]) -> list[str]:
    """Takes a snapshot of the tree and of these absolute paths. Returns those in or among them that it cannot hold."""
    if not session.project.bounded:
        return [path for path in threatened if os.path.lexists(path)]
    from nosayso.guard.undo.opening import open_call

    return open_call(event, session, threatened)


def handle(event: Event, session: Session) -> None:
    project, ledger = session.project, session.ledger
    try:
        if _closes(event, project, ledger):
            from nosayso.guard.undo.closing import close

            close(event, project, ledger)
    finally:
        if project.bounded and _begins_turn(event, ledger):
            from nosayso.guard.undo.opening import open_turn

            open_turn(event, session)


def snapshot_file(project: Project, ledger: Ledger, call: str | None = None) -> str:
    """Where the snapshot for a run's present turn, or for one of its calls, waits for the end."""
    return project.state("snapshots", f"{ledger.name}.{'turn' if call is None else digest(call)[:12]}.open")


def tree_seen(ledger: Ledger) -> str:
    """Tells apart the trees that `work` has seen, without a look at the files."""
    seen = state.load(os.path.join(ledger.folder, WORK_FILE)).get("seen", {"head": "", "files": {}})
    return digest(repr([seen["head"], sorted((path, file[0]) for path, file in seen["files"].items())]))


def _closes(event: Event, project: Project, ledger: Ledger) -> bool:
    if event.kind == "result":
        return not event.background and os.path.exists(snapshot_file(project, ledger, event.call))
    if event.kind in ("call", "start") or event.actor:
        return False
    mark = state.load(os.path.join(ledger.folder, MARK_FILE))
    if event.kind == "stop":
        return bool(mark) and mark["tree"] != tree_seen(ledger)
    return bool(mark) and event.human


def _begins_turn(event: Event, ledger: Ledger) -> bool:
    """A run has no prompt in a worktree that it moved to, or if the hooks came while it ran."""
    if event.kind == "prompt" and event.human and not event.actor:
        return True
    may_be_first = event.kind == "prompt" or (event.kind == "call" and event.action == "write")
    return may_be_first and not os.path.exists(os.path.join(ledger.folder, MARK_FILE))
