"""Lessons that reach the next session, the person and the team.

As a hook module, it recalls them. This file runs at most tool calls, so it only decides if the rest is needed.
"""

from __future__ import annotations

import os

from nosayso import harnesses

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Verdict
    from nosayso.kernel.session import Session

TOLD_FILE = "recalled"
"""In a run's folder: what has been told. It is there from the start or the first prompt, if there is any memory."""
MOST_PATHS = 100


def handle(event: Event, session: Session) -> Verdict | None:
    if event.kind == "call" and any("human:" in edit.added.lower() for edit in event.edits):
        from nosayso.memory.forgery import objection

        if verdict := objection(event, session):
            return verdict
    if not (session.policy.settings["memory"]["budget"] > 0 and _may_recall(event, session)):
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


def _may_recall(event: Event, session: Session) -> bool:
    """An entry is told once, so only where the model will hear it. A start brings the indexes up to date."""
    if event.kind == "prompt":
        return event.human and harnesses.can_advise(event.agent, "prompt")
    if event.action == "shell":
        return os.path.exists(os.path.join(session.ledger.folder, TOLD_FILE))
    return event.kind == "start" or (event.kind == "call") == harnesses.can_advise(event.agent, "call")


def _places(event: Event, session: Session) -> set[str]:
    """An entry may be about a file, or about a folder that it is in."""
    touched = _named_files(event) if event.action == "shell" else event.paths
    paths = [path.split("/") for path in map(session.project.relative, touched[:MOST_PATHS]) if path]
    return {"/".join(parts[:depth]) for parts in paths for depth in range(1, len(parts) + 1)}


def _named_files(event: Event) -> list[str]:
    """Codex has no tool that reads: it runs `cat` or `sed -n`."""
    from nosayso.kernel import shell

    try:
        commands = shell.commands(event.text, None, event.dialect)
    except shell.Unreadable:
        return []
    paths = [
        os.path.join(event.cwd, command.cwd, word)
        for command in commands
        if command.cwd is not None
        for word in (*command.argv[1:], *(redirect.target for redirect in command.redirects))
    ]
    return list(filter(os.path.isfile, paths[:MOST_PATHS]))
