"""What one session leaves for the next: the state of its work, the next step, and how to verify it.

trail      how far a run has come, by its ledger
record     the hand-off, drawn from a run's ledger and the tree, and what has made it stale
presence   whether a run's agent is still there
wording    the short form for an agent, and the page for a person
offer      what a session is told
file       HANDOFF.md, which carries it to another machine

This file runs at every prompt, so it only decides whether the rest is needed.
"""

from __future__ import annotations

import os

from nosayso import harnesses
from nosayso.kernel import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Verdict
    from nosayso.kernel.session import Session

COMPACTED = "compacted"
"""In a run's folder, from a compaction until the agent has been reminded of its work."""


def handle(event: Event, session: Session) -> Verdict | None:
    if not session.project.bounded or event.actor:
        return None
    is_compacted = os.path.exists(os.path.join(session.ledger.folder, COMPACTED))
    if event.kind == "prompt" and not (is_compacted and harnesses.can_advise(event.agent, "prompt")):
        return None
    if event.kind in ("compact", "end"):
        _leave(event, session)
        return None
    from nosayso.handoff import offer

    return offer.remind(event, session) if is_compacted else offer.greet(event, session)


def _leave(event: Event, session: Session) -> None:
    from nosayso.handoff.trail import trail_of

    if (trail := trail_of(session.ledger)).acted:
        from nosayso.handoff import record

        record.keep(session.ledger, record.of(session.project, session.policy, session.ledger, trail))
        if event.kind == "compact":
            state.write(os.path.join(session.ledger.folder, COMPACTED), b"")
