"""What the detectors find."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from nosayso.kernel.lean import Json, Record
from nosayso.learn.history import citation
from nosayso.learn.reflect.quoting import short
from nosayso.learn.reflect.story import Step


class Mistake(Record):
    kind: str
    topic: str
    """Mistakes of one kind with the same topic are one lesson."""
    quote: str
    """What was said or run, and what came of it."""
    tokens: int
    dollars: float
    agent: str
    session: str
    turn: int
    """Counted in the person's prompts."""
    place: str
    """The transcript and the line."""
    time: float
    cwd: str
    skill: str
    """The skill that the agent was following in that turn."""
    facts: Json
    """What a proposal needs to know, which depends on the kind."""
    proven: bool = True
    """Whether it is a mistake by itself. If not, it takes others like it."""

    @property
    def citation(self) -> str:
        return citation(self.agent, short(self.session), self.turn)


def mistake(kind: str, topic: str, quote: str, at: Step, wasted: Sequence[Step], **facts: Any) -> Mistake:
    event, tokens, dollars = at.event, sum(step.tokens for step in wasted), sum(step.dollars for step in wasted)
    where = event.agent, event.session, max(at.turn, 1), event.place, event.time, event.cwd
    return Mistake(kind, topic, quote, tokens, dollars, *where, at.skill, facts)
