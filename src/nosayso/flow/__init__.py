"""Work that is larger than one turn: from an intent, through stages that close only on evidence.

`starting.start` begins a flow, `run.Run` loads it, `waypoint` says what is next, `machine.advance` tries to close that,
and `steering` has the rest. As a hook module, it tells a new session the next step.
"""

from __future__ import annotations

import os

from nosayso import harnesses
from nosayso.kernel.finding import Finding, Verdict
from nosayso.work import flows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session

MOST_BYTES = 800


def handle(event: Event, session: Session) -> Verdict | None:
    if event.actor or os.environ.get(harnesses.LOOP) or not flows.files(session.project.root):
        return None
    from nosayso.flow.run import Run
    from nosayso.flow.waypoint import waypoint
    from nosayso.kernel.errors import Problem

    try:
        if not (run := Run.active(session.project)):
            return None
        point = waypoint(run, with_pack=False)
    except Problem as problem:
        return Verdict(receipt=f"nosayso ? flow: {problem}")
    text = point.text
    if len(text.encode(errors="replace")) > MOST_BYTES:
        text = point.headline.encode(errors="replace")[: MOST_BYTES // 2].decode(errors="ignore")
    message = f"a flow is under way (in full: `nosayso flow status`). If the user wants it carried on:\n{text}"
    return Verdict((Finding("waypoint", "note", message, point.flow, outcome="passed"),))
