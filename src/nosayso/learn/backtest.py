"""Replays rules on past sessions: where each would have spoken, and how much ordinary work it would have stopped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median

from nosayso.conduct.fold import Fold
from nosayso.conduct.told import Told
from nosayso.harnesses.transcript import Recorded
from nosayso.kernel.finding import Finding, one_line
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.parallel import spread
from nosayso.kernel.policy import Policy, load
from nosayso.kernel.project import find
from nosayso.kernel.redact import redact
from nosayso.kernel.rule import Rule
from nosayso.learn.backtest_facts import Witness
from nosayso.learn.history import Past, citation
from nosayso.learn.reflect.misuse import went_well
from nosayso.learn.reflect.story import Step


class Firing(Record):
    rule: str
    session: str
    turn: int
    cite: str
    place: str
    """The transcript and the line."""
    time: float
    text: str
    """What the agent or the person did."""
    message: str
    succeeded: bool
    """It was before a call, and that call went on to succeed, with no failure behind a pipe."""


class Trial(Record):
    """One rule's record."""

    rule: str
    on: str
    action: str
    off: bool
    firings: Sequence[Firing]
    unchecked: int
    """The events at which it would have needed a fact that no transcript holds."""

    @property
    def sessions(self) -> int:
        return len({firing.session for firing in self.firings})

    @property
    def ordinary(self) -> int:
        """The calls that it fired on, and that went on to succeed."""
        return len({firing.place for firing in self.firings if firing.succeeded})

    def fields(self) -> Json:
        return super().fields() | {"sessions": self.sessions, "ordinary": self.ordinary}


class Backtest(Record):
    trials: dict[str, Trial]
    sessions: int
    turns: int
    calls: int
    succeeded: int
    """Of the calls."""
    events: int
    """Each would have been one hook."""
    skipped: int
    """Rows that could not be read."""
    changed: int
    """The stops after an edit."""
    proven: int
    """Those of them before which the agent had seen tests pass."""
    test_seconds: float
    """What the agent's own passing test runs took, by the median."""

    def seconds_added(self, hook: float, policy: Policy) -> dict[str, float]:
        """An estimate. The gate does not repeat a slow run that the agent has just made."""
        spared = self.proven if self.test_seconds > policy.slow and not policy.rerun else 0
        return {"hooks": hook * self.events, "checks": (self.changed - spared) * min(self.test_seconds, policy.budget)}


@dataclass
class _Replay:
    firings: list[Firing]
    unchecked: Counter[str]
    totals: Counter[str]
    test_seconds: list[float]


def backtest(rules: Mapping[str, tuple[str, Rule]], sessions: Sequence[Past]) -> Backtest:
    """`rules` are as `read_rules` gives them. Those that are off are replayed too."""
    by_subject: dict[str, list[Json]] = {}
    for subject, rule in rules.values():
        by_subject.setdefault(subject, []).append(rule.fields())
    firings: dict[str, list[Firing]] = {name: [] for name in rules}
    unchecked, totals, seconds = Counter[str](), Counter[str](), []
    for replay in spread(partial(_replay, by_subject), sessions, "Replaying sessions", Past.needs):
        unchecked.update(replay.unchecked)
        totals.update(replay.totals)
        seconds += replay.test_seconds
        for firing in replay.firings:
            firings[firing.rule].append(firing)
    trials = {
        name: Trial(name, subject, rule.action, rule.off, firings[name], unchecked[name])
        for name, (subject, rule) in rules.items()
    }
    counts = {name: totals[name] for name in ("turns", "calls", "succeeded", "events", "skipped", "changed", "proven")}
    return Backtest(trials, len(sessions), test_seconds=median(seconds or [0]), **counts)


def _replay(rules: dict[str, list[Json]], past: Past) -> _Replay:
    events = list(as_hooked(past))
    results = (event for event in events if event.kind == "result")
    succeeded = {event.call: event for event in results if event.status == 0 or event.background}
    project = find(past.cwd)
    world, firings, unchecked = Told(project, load(project).checks), [], Counter[str]()
    fold, witness = Fold(rules, world), Witness(rules, world)
    for event in events:
        world.tokens = event.context
        findings = [*fold.hear(event), *witness.hear(event)]
        world.see(event)
        result = succeeded.get(event.call) if findings else None
        if result and not (result.background or went_well(Step(result))):  # Too slow to ask of every call.
            del succeeded[event.call]
        unchecked.update(fold.unchecked | witness.unchecked)
        firings += [_firing(past, event, finding, event.call in succeeded) for finding in findings]
    totals = Counter(events=len(events), succeeded=len(succeeded), skipped=past.skipped, **witness.stops)
    totals.update(calls=sum(event.kind == "call" for event in events), turns=sum(event.human for event in events))
    return _Replay(firings, unchecked, totals, witness.test_seconds)


def as_hooked(past: Past) -> Iterator[Recorded]:
    """No hook is told of an interruption or of a refused call, and a compaction comes as a start."""
    for event in past.events():
        if event.kind == "compact":
            yield event.replace(kind="start")
        elif event.kind != "interrupt" and not (event.kind == "result" and event.refused):
            yield event


def _firing(past: Past, event: Recorded, finding: Finding, succeeded: bool) -> Firing:
    text = event.text or " ".join((event.tool, finding.path or " ".join(event.paths)))
    text, message = (one_line(redact(each[:2000]), 300) for each in (text, finding.message))
    where = past.id, event.turn, citation(past.agent, past.id, event.turn), event.place, event.time
    return Firing(finding.rule, *where, text, message, succeeded and event.kind == "call")
