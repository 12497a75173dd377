"""At a session's start: tells the person what the last sync brought, and starts the next without waiting for it."""

from __future__ import annotations

import os
import time

from nosayso.kernel import state
from nosayso.kernel.finding import Verdict, one_line
from nosayso.memory import registry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.project import Project
    from nosayso.kernel.session import Session

RECEIPT, NEWS = "sources.json", "sources.news"
INTERVAL = 3600


def handle(event: Event, session: Session) -> Verdict | None:
    project = session.project
    if problem := registry.load(project)["problem"]:
        return Verdict(receipt=f"nosayso ? memory: {one_line(problem, 400)}")
    team = [source for source in registry.bundles(project) if source.url and source.tier != "personal"]
    if not team:
        return None
    lines = []
    if news := state.read(project.shared_state(NEWS)):
        from contextlib import suppress

        with suppress(OSError):  # A session that starts at the same time is telling it too.
            os.unlink(project.shared_state(NEWS))
        lines.append(f"nosayso: in memory since you last looked, {news.decode()}.")
    if absent := [source.name for source in team if not os.path.isdir(source.checkout)]:
        lines.append(f"nosayso: `nosayso memory sync` fetches this project's team memory ({', '.join(absent)}).")
    if any(source.refresh for source in team):
        _start_if_due(project)
    return Verdict(receipt="\n".join(lines))


def _start_if_due(project: Project) -> None:
    """Without a receipt, nobody has asked for a sync in this repository."""
    receipt = project.shared_state(RECEIPT)
    if not os.path.exists(receipt) or abs(time.time() - os.path.getmtime(receipt)) < INTERVAL:
        return
    from nosayso.kernel.background import start

    os.utime(receipt)
    start(_sync, project.root)


def _sync(root: str) -> None:
    from nosayso.kernel.project import find
    from nosayso.memory.sync import sync

    sync(find(root), unasked=True)
