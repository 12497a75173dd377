"""All that the rules on conduct keep of a session: the marks that they count, and what they have said."""

from __future__ import annotations

from nosayso.kernel import packs
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Record, digest, to_json
from nosayso.kernel.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from nosayso.kernel.event import Event
    from nosayso.kernel.lean import Json
    from nosayso.kernel.rule import Condition, Fact, Mark

MOST_TRACES, MOST_SAID, MOST_WORDS = 50, 500, 60
QUOTED = 160
"""Characters."""


class Trace(Record):
    """One time that a mark was made. Apart from the quote, it holds only hashes."""

    time: float
    actor: str | None
    """None for the person."""
    quote: str
    same: Json


class Memory:
    def __init__(self, marks: dict[str, list[Json]] | None = None, said: dict[str, bool] | None = None) -> None:
        self.marks = {name: [Trace(**fields) for fields in traces] for name, traces in (marks or {}).items()}
        self.said = said or {}
        """Whether each holds only for the turn."""

    def fields(self) -> Json:
        return {"marks": self.marks, "said": self.said}

    def begin(self, event: Event, marks: Sequence[Mark]) -> None:
        """After a compaction, which comes as a start, the model no longer knows what it was told."""
        if event.kind == "start" or event.human:
            self.said = {key: for_turn for key, for_turn in self.said.items() if for_turn != event.human}
        oldest = {mark.id: event.time - 60 * mark.minutes if mark.minutes else float("-inf") for mark in marks}
        kept = {name: [t for t in self.marks[name] if t.time >= oldest[name]] for name in self.marks if name in oldest}
        self.marks = {name: traces for name, traces in kept.items() if traces}

    def say(self, what: Sequence[object], for_turn: bool) -> bool:
        """Whether it is yet to be said."""
        key = digest(to_json(what))[:12]
        if key in self.said:
            return False
        self.said = dict([*self.said.items(), (key, for_turn)][-MOST_SAID:])
        return True

    def note(self, mark: Mark, facts: Sequence[Fact], event: Event) -> None:
        actor = None if event.human else event.actor
        length = 10 * QUOTED if mark.named is not None else QUOTED
        for fact in facts[:MOST_TRACES]:
            same = {field: _hashed(fact.values[field]) for field in mark.same}
            trace = Trace(event.time, actor, quote(fact, mark.when, length), same)
            self.marks[mark.id] = [*self.marks.get(mark.id, ()), trace][-MOST_TRACES:]

    def recall(self, mark: Mark, fact: Fact, event: Event) -> list[Trace]:
        """The earlier times that count towards this fact, if there are enough."""
        traces = [trace for trace in self.marks.get(mark.id, ()) if _counts(mark, trace, fact, event)]
        if traces and mark.same:
            shared = (field for field in mark.same if field in packs.load("facts")[fact.subject])
            now = {field: _hashed(fact.values[field]) for field in shared}
            traces = [trace for trace in traces if _agree(trace.same, now)]
            traces = [trace for trace in traces if _agree(trace.same, traces[-1].same | now)]
        return traces if len(traces) >= mark.times else []


def quote(fact: Fact, when: Sequence[Condition], length: int = QUOTED) -> str:
    """A file's path, else the sentence in which a pattern was found, else the start of the text."""
    text = str(fact.values.get("text") or fact.values.get("path", ""))
    for field, test, patterns in when:
        if test == "regex" and fact.subject in ("prompt", "reply", "lines") and isinstance(fact.values[field], str):
            text = _sentence(fact.values[field], patterns)
            break
    return one_line(redact(text[: 4 * length]), length)


def _sentence(text: str, patterns: Sequence[str]) -> str:
    import re

    found = next(filter(None, (re.search(pattern, text) for pattern in patterns)))
    before = re.split(r"[.!?]\s|\n", text[max(0, found.start() - QUOTED // 2) : found.start()])[-1]
    return " ".join((before + found[0] + re.split(r"(?<=[.!?])\s|\n", text[found.end() :], maxsplit=1)[0]).split())


def _counts(mark: Mark, trace: Trace, fact: Fact, event: Event) -> bool:
    if trace.actor is not None and mark.by == ("others" if trace.actor == event.actor else "self"):
        return False
    if mark.named is None:
        return True
    if "path" in fact.values:
        return _names(trace.quote, fact.values["path"], by_folder=True) == mark.named
    return _names(fact.values.get("text", ""), trace.quote, by_folder=False) == mark.named


def _names(text: str, path: str, by_folder: bool) -> bool:
    words = {word.strip("`'\",:;()").rstrip(".").removeprefix("./").rstrip("/") for word in text.split()}
    folders = ["/".join(path.split("/")[:depth]) for depth in range(1, path.count("/") + 1)]
    return path.rpartition("/")[2] in text or (by_folder and not words.isdisjoint(filter(None, folders)))


def _hashed(value: Any) -> str | list[str]:
    if isinstance(value, list | tuple):
        return [digest(str(word))[:6] for word in value[:MOST_WORDS]]
    return digest(str(value))[:12]


def _agree(earlier: Json, now: Json) -> bool:
    return all(_is_same(earlier.get(field), value) for field, value in now.items())


def _is_same(earlier: Any, now: Any) -> bool:
    """Lists need only overlap enough."""
    if not (isinstance(earlier, list) and isinstance(now, list)) or earlier == now:
        return bool(earlier == now and now)
    from nosayso.conduct.signs import repeats

    return repeats(earlier, now)
