"""Lessons that reach the next session, the person and the team.

As a hook module, it recalls them. This file runs at every read and write, so it only decides if the rest is needed.
"""

from __future__ import annotations

import os

from nosayso import harnesses

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Verdict
    from nosayso.kernel.session import Session


def handle(event: Event, session: Session) -> Verdict | None:
    if event.kind == "call" and any("human:" in edit.added.lower() for edit in event.edits):
        from nosayso.memory.forgery import objection

        if verdict := objection(event, session):
            return verdict
    if not (session.policy.settings["memory"]["budget"] > 0 and _may_recall(event)):
        return None
    from nosayso.memory import registry

    if not (sources := [source for source in registry.bundles(session.project) if os.path.isdir(source.folder)]):
        return None
    from nosayso.memory.index import Index

    indexes, places = [Index(source) for source in sources], _places(event, session)
    if event.action and not (places and any(index.lags() or index.cited(places) for index in indexes)):
        return None
    from nosayso.memory.recall import recall

    return recall(event, session, indexes, places)


def _may_recall(event: Event) -> bool:
    """An entry is told once, so only where the model will hear it. A start brings the indexes up to date."""
    if event.kind == "prompt":
        return event.human and event.agent not in harnesses.DEAF_AT_PROMPT
    return event.kind == "start" or (event.kind == "result") == (event.agent in harnesses.ADVISED_LATE)


def _places(event: Event, session: Session) -> set[str]:
    """An entry may be about a file, or about a folder that it is in."""
    paths = [path.split("/") for path in map(session.project.relative, event.paths[:100]) if path]
    return {"/".join(parts[:depth]) for parts in paths for depth in range(1, len(parts) + 1)}
