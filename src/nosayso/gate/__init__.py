"""The gate: when an agent stops, its work and its words are held against the repository.

This file runs at every tool call, so it only decides whether the rest is needed.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Verdict
    from nosayso.kernel.session import Session


def handle(event: Event, session: Session) -> Verdict | None:
    if not session.project.bounded:
        return None
    if event.kind == "stop":
        from nosayso.gate.stop import at_stop

        return at_stop(event, session)
    if event.kind == "result" and event.action == "shell" and not event.background:
        from nosayso.gate.runs import note_runs

        note_runs(event, session)
    return None
