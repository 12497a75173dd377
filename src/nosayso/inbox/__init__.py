"""What awaits a person: the commits that agents made, and alerts. A repository's worktrees share one inbox.

store    the files that it is kept in
commits  notes an agent's commits, and finds them again after an amend or a rebase
runs     the alerts that a ledger gives rise to
listing  all of it as one list, and the way to close an item
reminder brings up the commits that nobody has reviewed

A hook imports this file, so it leaves the listing out.
"""

from __future__ import annotations

import os

from nosayso import harnesses
from nosayso.inbox.store import Item, alert
from nosayso.kernel.finding import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session

__all__ = ["Item", "alert", "handle"]


def handle(event: Event, session: Session) -> Verdict | None:
    if not session.project.top:
        return None
    from nosayso.inbox.commits import note_new

    note_new(session.project, session.ledger, event.agent, event.kind == "start")
    if event.kind != "start" or not session.policy.settings["inbox"]["remind"] or os.environ.get(harnesses.LOOP):
        return None
    from nosayso.inbox.reminder import due

    return Verdict(receipt=due(session.project))
