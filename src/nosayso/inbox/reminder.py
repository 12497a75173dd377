"""Brings up the commits that no person has reviewed: at a session's start, and before they are pushed."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterator

from nosayso.inbox import commits, store
from nosayso.inbox.store import Item
from nosayso.kernel import state
from nosayso.kernel.finding import Finding, one_line, plural
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.prune import DAY

AT_WORK = 3600
"""Seconds since its last record in which a run may still be in a call."""


def unreviewed(project: Project) -> list[Item]:
    return [item for item in commits.items(project) if not store.has(project, "resolved", item.id)]


def due(project: Project) -> str:
    """A line for the person, at most once a day in a repository. Work of the last day is not late."""
    file, now = project.shared_state("inbox", "reminded.json"), time.time()
    if abs(now - state.load(file).get("time", 0)) < DAY:
        return ""
    state.save(file, {"time": now})
    waiting = unreviewed(project)
    if not (days := int(max((now - item.time for item in waiting), default=0) // DAY)):
        return ""
    return f"nosayso: {_count(waiting)}, waiting for up to {plural(days, 'day')}. `nosayso inbox` has the list."


def refusal(project: Project, pushed: Collection[str]) -> Iterator[Finding]:
    """Hooks note commits between turns, and an agent may commit and push within one."""
    for ledger in Ledger.all_of(project, since=time.time() - AT_WORK):
        if agent := next((record["agent"] for record in ledger.records() if record.get("agent")), ""):
            commits.note_new(project, ledger, agent)
    if items := [item for item in unreviewed(project) if item.commit in pushed]:
        advice = "A person reads each, then runs `nosayso inbox resolve COMMIT`."
        details = tuple(f"{item.commit[:8]}  {one_line(item.message)}" for item in items)
        yield Finding("unreviewed", "stop", f"This would push {_count(items)}. {advice}", details=details)


def _count(items: Collection[Item]) -> str:
    return f"{plural(len(items), 'unreviewed commit')} by an agent"
