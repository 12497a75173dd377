"""What the readers of transcripts share. Each agent's reader turns its rows into events and requests."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import msgspec

from nosayso import harnesses
from nosayso.harnesses.dialect import typed
from nosayso.harnesses.transcript_rows import Place, any_object, lines
from nosayso.kernel.errors import Problem
from nosayso.kernel.event import Event
from nosayso.kernel.lean import Json
from nosayso.kernel.tokens import weight

if TYPE_CHECKING:
    from nosayso.kernel.event import Kind

IMAGE_TOKENS = 1500
"""About what a screenshot costs, once the agent has scaled it down."""
MISSHAPEN = (ValueError, KeyError, TypeError, AttributeError, IndexError, OverflowError, RecursionError, Problem)

Refuser = Literal["", "person", "hook"]
Stamp = tuple[int, int, int]
"""A transcript's size, time of change and inode."""


class Recorded(Event):
    """An event from a transcript, which tells more than a hook is told.

    Only transcripts give the kind `interrupt`, and a result for a call that was refused.
    """

    line: int = 0
    turn: int = 0
    """How many prompts the person has written in this session, this one included."""
    refused: Refuser = ""
    """Who refused the call of this result, or this stop. `output` has their words."""
    remark: str = ""
    """What the agent said just before this call."""
    weight: int = 0
    """An estimate of the tokens that a call, a result or a prompt adds to the context, with its images."""
    images: int = 0
    context: int = 0
    """The size in tokens of this actor's latest request."""
    tokens: int = 0
    """All that the session has spent so far. The difference between two events is what was spent between them."""
    cost: float = 0.0
    """The same in dollars, without models that have no price."""

    @property
    def place(self) -> str:
        return f"{self.transcript}:{self.line}"

    def replace(self, **changes: Any) -> Self:
        """Three times as quick as a record's own, which counts at half a million calls a history."""
        copy = object.__new__(type(self))
        copy.__dict__ = self.__dict__ | changes
        return copy

    def fields(self) -> Json:
        return {name: getattr(self, name) for kind in (Event, Recorded) for name in kind.__annotations__}


class Request(msgspec.Struct):
    """One answer of a model, and what was billed for it. The four counts do not overlap."""

    message: str
    model: str
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, at a higher price."""
    attempt: str = ""
    """Copies of a row have the same message and the same attempt."""
    aside: bool = False
    """A side conversation may replay a message of its session as another attempt, which was not billed."""
    summed: bool = False
    """It stands for many requests, whose own counts the agent did not keep."""
    actor: str = ""
    time: float = 0.0
    line: int = 0

    @property
    def counts(self) -> tuple[int, int, int, int, int]:
        return self.input, self.output, self.cache_write, self.cache_read, self.cache_write_1h

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_write + self.cache_read

    @property
    def context(self) -> int:
        return 0 if self.summed else self.total - self.output


class Reader:
    agent: ClassVar[str]
    within: ClassVar[str] = "."
    """A glob for the files and folders, in each of its homes, that hold transcripts."""
    suffixes: ClassVar[tuple[str, ...]] = (".jsonl",)
    decode: ClassVar[Callable[[bytes], Json]] = any_object

    @staticmethod
    def homes() -> Iterable[str]:
        """Where the agent's own variables say that it keeps its files."""
        raise NotImplementedError

    @staticmethod
    def owns(head: bytes) -> bool:
        """Whether a file that begins so is this agent's."""
        raise NotImplementedError

    def take(self, row: Json) -> None:
        """Tells what one row holds, through the methods below."""
        raise NotImplementedError

    @classmethod
    def transcripts(cls, file: str, stamp: Stamp) -> Iterable[tuple[str, Stamp]]:
        return [(file, stamp)]

    def __init__(self, file: str, place: Place) -> None:
        self.file, self.place = file, place
        self.actor, self.time = place.actor, place.end
        self.roles = {place.actor: place.role}
        self.found: list[Recorded | Request] = []
        self.seen: set[str] = set()
        self.calls: dict[str, Event] = {}
        self.closing: dict[str, Recorded] = {}
        self.remarks: dict[str, str] = {}
        """By actor, words that are known to lead to a call."""
        self.stopped: Recorded | None = None

    def read(self) -> Iterator[Recorded | Request]:
        for row in self.rows():
            try:
                self.take(row)
            except MISSHAPEN:
                self.place.damaged += 1
            if len(self.found) > 64:  # The latest stay, as a row may still change what those before it meant.
                yield from self.found[:-16]
                del self.found[:-16]
        self.finish()
        yield from self.found

    def finish(self) -> None:
        self.found += self.closing.values()

    def rows(self) -> Iterator[Json]:
        return lines(self.file, self.place, type(self).decode)

    def is_repeat(self, name: str | None) -> bool:
        if name in self.seen:
            return True
        if name:
            self.seen.add(name)
        return False

    def at(self, when: str | float | None, cwd: str | None = None) -> None:
        """Sets the time, from ISO text or milliseconds, and the folder of what follows."""
        place = self.place
        if when:
            moment = datetime.fromisoformat(when).timestamp() if isinstance(when, str) else when / 1000
            if not 0 < moment < 1e10:
                raise ValueError("no session ran then")
            self.time = moment
            place.start, place.end = place.start or self.time, max(place.end, self.time)
        if cwd and cwd != place.cwd and cwd.isprintable():
            place.home, place.cwd = place.home or cwd, cwd

    def event(self, kind: Kind, **fields: Any) -> Recorded:
        place = self.place
        return Recorded(
            kind=kind,
            agent=self.agent,
            session=place.session,
            time=self.time,
            cwd=place.cwd,
            actor=str(self.actor),
            role=self.roles.get(self.actor, ""),
            transcript=self.file,
            line=place.line,
            **fields,
        )

    def prompt(self, text: str, human: bool, images: int = 0) -> None:
        self.stop()
        size, text = weight(text) + images * IMAGE_TOKENS, typed(text)
        self.found.append(self.event("prompt", text=text, human=human and not self.actor, weight=size, images=images))

    def say(self, text: str) -> None:
        """It is the closing message, unless more follows in the same turn."""
        if text.strip():
            self.closing[self.actor] = self.event("stop", text=text.strip())

    def stop(self) -> None:
        if closing := self.closing.pop(self.actor, None):
            self.found.append(closing)
            self.stopped = closing

    def send_back(self, reason: str) -> None:
        """A hook has refused the stop."""
        self.stop()
        for at, item in enumerate(self.found):
            if item is self.stopped and isinstance(item, Recorded):
                self.found[at] = item.replace(refused="hook", output=str(reason))

    def interrupt(self) -> None:
        self.closing.pop(self.actor, None)
        self.found.append(self.event("interrupt"))

    def compact(self) -> None:
        self.found.append(self.event("compact"))

    def call(self, name: str, tool: str, given: Json, mapping: Callable[[Event, Json], Event]) -> None:
        """`mapping` is the one that live hooks use."""
        said = self.closing.pop(self.actor, None)
        remark = self.remarks.pop(self.actor, said.text if said else "")
        if self.is_repeat(f"call {name}"):
            return
        size = len(msgspec.json.encode(given)) // 4
        plain = self.event("call", call=str(name), tool=str(tool), weight=size, remark=remark)
        try:
            self.calls[name] = mapping(plain, given)
        except Problem:  # The model's own mistake, which the agent will have refused.
            self.calls[name] = plain.replace(action="other")
        self.found.append(_recorded(self.calls[name]))

    def answering(self, name: str) -> Event:
        """A bare result. Its call is unknown if that was in a damaged row, or before the place where reading began."""
        call = self.calls.pop(name, None) or self.event("call", call=name)
        return call.replace(kind="result", time=self.time, line=self.place.line)

    def result(self, result: Event, shown: str, images: int = 0, refused: Refuser = "") -> None:
        """`shown` is what the model was told."""
        if self.is_repeat(f"result {result.call}"):
            return
        output = result.output if result.action == "shell" and result.output and not refused else shown
        size = weight(shown) + images * IMAGE_TOKENS
        status = result.status if type(result.status) is int and not refused else None
        told = result.replace(output=output, weight=size, images=images, refused=refused, status=status)
        self.found.append(_recorded(told))

    def spend(self, request: Request) -> None:
        request.actor, request.time, request.line = str(self.actor), self.time, self.place.line
        if not (self.time and type(request.total) is int and min(request.counts) >= 0 and request.total < 1 << 40):
            raise ValueError("not a count of tokens at a known time")
        request.message = str(request.message or f"{self.file}:{request.line}")
        request.model = str(request.model or "unknown")
        if request.total:
            self.found.append(request)


@cache
def readers() -> dict[str, type[Reader]]:
    return {agent: module.READER for agent, module in harnesses.parts("transcript", "READER").items()}


def inclusive(message: str, model: str, whole_input: int, output: int, write: int, read: int) -> Request:
    """For an agent whose count of input includes what was cached."""
    return Request(message, model, max(whole_input - write - read, 0), output, write, read)


def text_of(content: object) -> str:
    """Of a message that is plain text, or a list of parts."""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part.get("text") and not part.get("thought"))
    return content if isinstance(content, str) else ""


def _recorded(event: Event) -> Recorded:
    assert isinstance(event, Recorded)  # A mapping keeps the class of what it is given.
    return event
