"""Replays rules on past sessions: where each would have spoken, and how much ordinary work it would have stopped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from nosayso.conduct.fold import Fold
from nosayso.conduct.told import Told
from nosayso.harnesses.transcript import Recorded
from nosayso.kernel.finding import Finding, one_line
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.parallel import spread
from nosayso.kernel.project import find
from nosayso.kernel.redact import redact
from nosayso.kernel.rule import Rule
from nosayso.learn.backtest_facts import Witness
from nosayso.learn.history import Past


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
    """It was before a call, and that call went on to succeed."""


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


@dataclass
class _Replay:
    firings: list[Firing]
    unchecked: Counter[str]
    totals: Counter[str]


def backtest(rules: Mapping[str, tuple[str, Rule]], sessions: Sequence[Past]) -> Backtest:
    """`rules` are as `read_rules` gives them. Those that are off are replayed too."""
    by_subject: dict[str, list[Json]] = {}
    for subject, rule in rules.values():
        by_subject.setdefault(subject, []).append(rule.fields())
    firings: dict[str, list[Firing]] = {name: [] for name in rules}
    unchecked, totals = Counter[str](), Counter[str]()
    for replay in spread(partial(_replay, by_subject), sessions, "Replaying sessions"):
        unchecked.update(replay.unchecked)
        totals.update(replay.totals)
        for firing in replay.firings:
            firings[firing.rule].append(firing)
    trials = {
        name: Trial(name, subject, rule.action, rule.off, firings[name], unchecked[name])
        for name, (subject, rule) in rules.items()
    }
    counts = {name: totals[name] for name in ("turns", "calls", "succeeded", "events")}
    return Backtest(trials, len(sessions), skipped=sum(past.skipped for past in sessions), **counts)


def _replay(rules: dict[str, list[Json]], past: Past) -> _Replay:
    events = list(as_hooked(past))
    succeeded = {event.call for event in events if event.kind == "result" and not event.status}
    calls, turns = sum(event.kind == "call" for event in events), sum(event.human for event in events)
    totals = Counter(events=len(events), turns=turns, calls=calls, succeeded=len(succeeded))
    replay, world = _Replay([], Counter(), totals), Told(find(past.cwd))
    fold, witness = Fold(rules, world), Witness(rules, world)
    for event in events:
        world.tokens = event.context
        findings = [*fold.hear(event), *witness.hear(event)]
        world.see(event)
        replay.unchecked.update(fold.unchecked | witness.unchecked)
        replay.firings += [_firing(past, event, finding, event.call in succeeded) for finding in findings]
    return replay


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
    where = past.id, event.turn, past.cite(event), event.place, event.time
    return Firing(finding.rule, *where, text, message, succeeded and event.kind == "call")
