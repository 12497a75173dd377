"""Hears each judge on each part, seats a critic where a judge cannot serve, and counts the votes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from nosayso.kernel import packs
from nosayso.kernel.finding import ACTIONS, Finding
from nosayso.review import names
from nosayso.review.gateway import in_thread
from nosayso.review.judges import Judge
from nosayso.review.packet import Part
from nosayso.review.reading import Reading, read

if TYPE_CHECKING:
    from nosayso.kernel.finding import Outcome

DISTINCT, COLLISION = "verified-distinct", "same-model-collision"
NO_PRODUCER, NO_NAME = "unverified-producer-unknown", "unverified-judge-unknown"


@dataclass
class Ballot:
    judge: Judge
    models: list[str] = field(default_factory=list)
    """Those that answered. A gateway may route each request elsewhere."""
    readings: list[Reading] = field(default_factory=list)
    """One for each part that has been heard."""
    error: str = ""
    """Why a part got no answer at all."""
    tokens: int = 0
    cost: float = 0.0
    independence: str = ""
    counted: bool = False

    @property
    def model(self) -> str:
        return ", ".join(self.models) or self.judge.model

    @property
    def fault(self) -> str:
        return self.error or next((reading.fault for reading in self.readings if reading.fault), "")

    @property
    def outcome(self) -> Outcome:
        if any(reading.blocks for reading in self.readings):
            return "failed"
        return "unchecked" if self.fault or not self.readings else "passed"

    @property
    def has_spoken(self) -> bool:
        return self.outcome != "unchecked" or any(reading.objects for reading in self.readings)


@dataclass(frozen=True)
class Hearing:
    parts: Sequence[Part]
    lengths: Mapping[str, int]
    producers: Sequence[str]
    seconds: float
    tell: Callable[[str], None]

    def hold(self, judges: Sequence[Judge], critics: Sequence[Judge], fallback: bool) -> list[Ballot]:
        """All judges at once. With `fallback`, the producer's model judges in a fresh context if nobody else can."""
        ballots, waiting = list[Ballot](), list(critics)
        others = [in_thread(self._try, Ballot(judge), ()) for judge in judges[1:]]
        for heard in [self._try(Ballot(judges[0]), ()), *(other.result() for other in others)]:
            tried = [self._try(heard, ballots)]
            while waiting and not (tried[-1].counted and tried[-1].has_spoken):
                tried.append(self._try(Ballot(waiting.pop(0)), ballots))
            for replaced in [ballot for ballot in tried if ballot.counted][:-1]:
                replaced.counted = False
            ballots += tried
        own = next((ballot for ballot in ballots if ballot.independence == COLLISION), None)
        if fallback and own and not any(ballot.counted and ballot.has_spoken for ballot in ballots):
            for ballot in ballots:
                ballot.counted = ballot is own
            while self._hear_next(own):
                pass
        return ballots

    def _try(self, ballot: Ballot, earlier: Sequence[Ballot]) -> Ballot:
        """Who a judge is may show only when it answers. One model under two names has one vote."""
        voted = [model for other in earlier if other.counted and other.has_spoken for model in other.models]
        while True:
            ballot.independence = self._independence(ballot)
            is_twin = any(names.is_same(model, other) for model in ballot.models for other in voted)
            ballot.counted = ballot.independence != COLLISION and not is_twin
            if not (ballot.counted and self._hear_next(ballot)):
                return ballot

    def _independence(self, ballot: Ballot) -> str:
        models = list(filter(None, ballot.models or [ballot.judge.model]))
        is_its_agent = ballot.judge.agent and ballot.judge.agent in self.producers
        if is_its_agent or any(names.is_same(model, producer) for model in models for producer in self.producers):
            return COLLISION
        if not (self.producers and all(map(names.is_known, self.producers))):
            return NO_PRODUCER
        return DISTINCT if models and all(map(names.is_known, models)) else NO_NAME

    def _hear_next(self, ballot: Ballot) -> bool:
        """Whether there was a part left to hear. A judge that fails at one is not kept waiting for at the others."""
        if ballot.error or len(ballot.readings) == len(self.parts) or (ballot.readings and not ballot.has_spoken):
            return False
        part = self.parts[len(ballot.readings)]
        which = f", part {len(ballot.readings) + 1} of {len(self.parts)}" if self.parts[1:] else ""
        self.tell(f"Asking {ballot.judge.name}{which} …")
        first = self._ask(ballot, part)
        if first.fault and not (first.blocks or ballot.error):
            again = packs.load("review")["prompts"]["again"].format(fault=first.fault)
            prompt = replace(part.prompt, instructions=f"{part.prompt.instructions}\n\n{again}")
            second = self._ask(ballot, replace(part, prompt=prompt))
            first = first if first.objects and not second.blocks else second
        ballot.readings.append(first)
        return True

    def _ask(self, ballot: Ballot, part: Part) -> Reading:
        answer = ballot.judge.ask(part.prompt, self.seconds)
        ballot.tokens, ballot.cost = ballot.tokens + (answer.tokens or 0), ballot.cost + (answer.cost or 0)
        if answer.error:
            ballot.error = answer.error
            return Reading(fault=answer.error)
        ballot.models += [answer.model] * (answer.model not in ("", *ballot.models))
        return read(answer.text, part.mark, self.lengths)


def tally(ballots: Sequence[Ballot]) -> Outcome:
    """A pass needs more than half of the seats, those of silent judges included. A tie blocks."""
    votes = [ballot.outcome for ballot in ballots if ballot.counted]
    if votes.count("passed") * 2 > len(votes):
        return "passed"
    return "failed" if votes.count("failed") >= max(1, votes.count("passed")) else "unchecked"


def findings(ballots: Sequence[Ballot], outcome: Outcome) -> Iterator[Finding]:
    """Each once, with who found it if several judged. What was outvoted is still told, as a warning."""
    counted = [ballot for ballot in ballots if ballot.counted]
    finders: dict[Finding, dict[str, None]] = {}
    for ballot in counted:
        for finding in (finding for reading in ballot.readings for finding in reading.findings):
            finders.setdefault(finding, {})[ballot.judge.name] = None
    for finding in sorted(finders, key=lambda one: (-ACTIONS.index(one.action), one.path, one.line)):
        by = (f"Found by {', '.join(finders[finding])}",) if counted[1:] else ()
        finding = finding.replace(details=(*finding.details, *by))
        if finding.action != "note" and finding.outcome != "passed" and outcome == "passed":
            finding = finding.replace(message=f"{finding.message} (outvoted)", action="warn", outcome="passed")
        elif finding.action == "stop" and outcome == "unchecked":
            finding = finding.replace(action="warn", outcome="unchecked")
        yield finding
