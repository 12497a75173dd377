"""The agents' commits that await review, and alerts."""

from __future__ import annotations

from functools import partial

from nosayso.inbox import listing
from nosayso.inbox.store import COMMIT
from nosayso.kernel.lean import Json
from nosayso.workbench import sources
from nosayso.workbench.visit import Visit


def page(visit: Visit) -> Json:
    show, project = visit.query.get("show", ""), visit.project
    work = visit.sweep(partial(listing.waiting, project))
    waiting = source = sources.read(visit, "inbox", work, "nosayso inbox", 5)
    if show == "resolved":
        source = sources.read(visit, "resolved", partial(listing.resolved, project), "nosayso inbox --resolved")
    items = [item for item in source.value or () if show != ("alerts" if item.kind == COMMIT else "commits")]
    commits = sum(item.kind == COMMIT for item in waiting.value or ())
    return {
        "source": source,
        "items": visit.paged(items[::-1], 30),
        "commits": commits,
        "alerts": len(waiting.value or ()) - commits,
    }
