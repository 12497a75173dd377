"""The audit: a whole repository in several dimensions, and the cheap ones on each edit before it is written.

A hook imports this file at every write, so it only decides whether the rest is needed.
"""

from __future__ import annotations

from nosayso import harnesses

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Verdict
    from nosayso.kernel.session import Session


def handle(event: Event, session: Session) -> Verdict | None:
    if not (session.project.bounded and session.policy.settings["edits"]["check"]):
        return None
    is_late = not harnesses.can_advise(event.agent, "call")
    if event.kind == "call":
        from nosayso.audit.edit_words import suspects

        if found := suspects(event.edits, session):
            from nosayso.audit.edit import before_edit

            return before_edit(event, session, found, is_late)
    elif is_late:
        from nosayso.audit.edit_notes import Notes

        return Notes(session.ledger).take_held()
    return None
