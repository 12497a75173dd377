"""Stops an agent's edit that would mark an entry as reviewed by a person.

`trust` would not believe the mark here, but it could travel with a commit to where it is believed.
"""

from __future__ import annotations

import os
import re

from nosayso.kernel import state
from nosayso.kernel.event import Edit, Event
from nosayso.kernel.finding import Verdict
from nosayso.kernel.rule import Fact, judge
from nosayso.kernel.session import Session
from nosayso.memory import registry

_REVIEWS = re.compile(r"(?im)^verified *:.*(?:\n(?:[ \t]|- ).*)*")
_PERSON = re.compile(r"(?i)human:[^\s,}'\"]*")
_ITEM = re.compile(r"(?im)^[ \t]*- .*\bby['\"]? *: *['\"]?human:.*")


def objection(event: Event, session: Session) -> Verdict | None:
    folders = tuple(os.path.join(_folded(source.folder), "") for source in registry.bundles(session.project))
    paths = [edit.path for edit in event.edits if _folded(edit.path).startswith(folders) and _forges(edit)]
    facts = [Fact("forged-review", {"path": session.project.relative(path) or path}) for path in paths]
    return Verdict(tuple(judge(session.policy.rules, facts))) if facts else None


def _folded(path: str) -> str:
    """Windows and macOS take a folder's name in any letter case."""
    return os.path.realpath(path).casefold()


def _forges(edit: Edit) -> bool:
    """An edit may hold no more of the file than the line that it adds to a list."""
    before = _reviewers(state.peek(edit.path, 1 << 20).decode(errors="replace"))
    return edit.path.lower().endswith(".md") and not _reviewers(edit.added) <= before


def _reviewers(text: str) -> set[str]:
    return set(_PERSON.findall(" ".join([*_REVIEWS.findall(text), *_ITEM.findall(text)])))
