"""A run's records, folded into spans: run → turn → tool call, check, verdict, review.

Names that begin with `gen_ai.` are those of OpenTelemetry's conventions for generative AI.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from nosayso.export.runs import Run
from nosayso.kernel.lean import Json, digest, to_json
from nosayso.kernel.ledger import TEXT_KEPT

PROVIDERS = {"claude": "anthropic", "codex": "openai", "gemini": "gcp.gemini"}
"""The other agents take any provider's models."""
STANDARD = {
    "call": {"tool": "gen_ai.tool.name", "call": "gen_ai.tool.call.id"},
    "result": {"tool": "gen_ai.tool.name", "call": "gen_ai.tool.call.id", "output": "gen_ai.tool.call.result"},
    "review": {"outcome": "gen_ai.evaluation.score.label", "receipt": "gen_ai.evaluation.explanation"},
}
"""By kind of record. Any other field is named `nosayso.FIELD`."""
ARGUMENTS = ("text", "paths", "edits", "given", "search")
UNSAID = {"id", "time", "kind", "agent", "turn", "tokens", "cost", "context", *ARGUMENTS[2:]}
MOST_OPEN = 1000
"""Calls that await a result. Some agents tell of none for a call that failed."""


@dataclass(slots=True)
class Span:
    trace: str
    id: str
    parent: str
    name: str
    start: float
    end: float
    attributes: Json
    error: str = ""


def spans(run: Run, records: Iterable[Json]) -> Iterator[Span]:
    """Each as soon as it has ended, and last those that are still open."""
    fold = None
    for record in records:
        fold = fold or _Fold(run, record)
        yield from fold.take(record)
    if fold:
        yield from filter(None, (*fold.calls.values(), fold.turn, fold.root))


class _Fold:
    def __init__(self, run: Run, first: Json) -> None:
        trace, self.agent = digest(f"trace {first['id']}"), first.get("agent", "")
        self.common = {"gen_ai.conversation.id": run.session, "nosayso.project": run.project}
        about = self.common | {"nosayso.source": run.source, "nosayso.format": run.heading["format"]}
        self.root = Span(trace[:32], trace[32:48], "", f"run {run.project}", first["time"], first["time"], about)
        self.turn: Span | None = None
        self.turns = 0
        self.opening: Json = {}
        """The turn's first record."""
        self.calls: dict[str, Span] = {}
        self.stopped = 0.0

    def take(self, record: Json) -> Iterator[Span]:
        kind, time = record["kind"], record["time"]
        _stretch(self.root, time)
        if (kind == "prompt" and record.get("human")) or (not self.turn and kind in ("prompt", "call", "stop")):
            yield from filter(None, [self.turn])
            self.turn = self._begin_turn(record)
        if self.turn and kind not in ("start", "end", "damaged"):
            self._extend_turn(self.turn, record)
        match kind:
            case "start" | "end" | "prompt":
                self.root.attributes |= {"nosayso.unread": record["unread"]} if "unread" in record else {}
            case "call":
                yield from self._call(record)
            case "result":
                yield self._result(record)
            case "stop":
                self.stopped = time
            case "judged":
                yield from self._checks(record)
            case "verdict":
                yield from self._verdict(record)
            case _:
                yield self._moment(record)

    def _span(self, record: Json, name: str, error: str = "") -> Span:
        parent, time = self.calls.get(str(record.get("call"))) or self.turn or self.root, record["time"]
        return Span(self.root.trace, record["id"], parent.id, name, time, time, self.common | _named(record), error)

    def _begin_turn(self, record: Json) -> Span:
        self.turns, self.opening, self.agent = self.turns + 1, record, record.get("agent", self.agent)
        about = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": self.agent, "nosayso.turn": self.turns}
        if provider := PROVIDERS.get(str(self.agent)):
            about["gen_ai.provider.name"] = provider
        name, own, time = f"invoke_agent {self.agent}", digest(f"turn {record['id']}")[:16], record["time"]
        turn = Span(self.root.trace, own, self.root.id, name, time, time, self.common | about)
        if record["kind"] == "prompt" and "text" in record:
            turn.attributes["gen_ai.input.messages"] = _messages(record, role="user")
        return turn

    def _extend_turn(self, turn: Span, record: Json) -> None:
        _stretch(turn, record["time"])
        for total in ("tokens", "cost"):
            if isinstance(record.get(total), int | float) and "turn" in record:  # Only a transcript has them.
                turn.attributes[f"nosayso.{total}"] = record[total] - self.opening.get(total, 0)
        if record.get("actor"):
            return
        if record["kind"] == "stop" and "text" in record:
            turn.attributes["gen_ai.output.messages"] = _messages(record, role="assistant", finish_reason="stop")
        elif record["kind"] == "verdict" and record.get("on") == "stop":
            turn.attributes["nosayso.outcome"], turn.error = str(record.get("outcome")), _error(record)

    def _tool(self, record: Json) -> Span:
        span = self._span(record, f"execute_tool {record.get('tool', '')}".strip())
        span.attributes["gen_ai.operation.name"] = "execute_tool"
        return span

    def _call(self, record: Json) -> Iterator[Span]:
        name = str(record.get("call", record["id"]))
        if name in self.calls or len(self.calls) >= MOST_OPEN:
            yield self.calls.pop(name if name in self.calls else next(iter(self.calls)))
        span = self._tool({key: value for key, value in record.items() if key not in ARGUMENTS})
        span.attributes["nosayso.unfinished"] = True
        if arguments := {key: record[key] for key in ARGUMENTS if key in record}:
            span.attributes["gen_ai.tool.call.arguments"] = to_json({k: _plain(v) for k, v in arguments.items()})
        self.calls[name] = span

    def _result(self, record: Json) -> Span:
        span = self.calls.pop(str(record.get("call")), None) or self._tool(record)
        span.attributes = _named(record) | span.attributes
        span.attributes.pop("nosayso.unfinished", None)
        span.error = "refused" if record.get("refused") else "tool_error" if record.get("status") else ""
        _stretch(span, record["time"])
        return span

    def _checks(self, judged: Json) -> Iterator[Span]:
        """Only their lengths are recorded, so they are laid end to end before the judgement."""
        end = judged["time"]
        for number, check in reversed(list(enumerate(_listed(judged, "checks")))):
            own = check | {"id": digest(f"{judged['id']} {number}")[:16], "time": end, "kind": "check"}
            span = self._span(own, f"check {check.get('name', '')}".strip(), _error(check))
            if check.get("source") == "run" and isinstance(seconds := check.get("seconds"), int | float):
                span.start = end = min(end, max(end - seconds, self.stopped))
            yield span

    def _verdict(self, record: Json) -> Iterator[Span]:
        span, name = self._span(record, "verdict", _error(record)), str(record.get("call"))
        call = self.calls.get(name)
        began = call.start if call else self.stopped if record.get("on") == "stop" else 0
        span.start = min(span.end, began or span.end)
        yield span
        if call and record.get("blocked") and not record.get("asked"):
            del self.calls[name], call.attributes["nosayso.unfinished"]
            call.error = "blocked"
            _stretch(call, record["time"])
            yield call

    def _moment(self, record: Json) -> Span:
        match record:
            case {"kind": "ran", "run": dict(run)}:
                own = {key: value for key, value in record.items() if key != "run"} | run | {"source": "agent"}
                return self._span(own, f"check {record.get('check') or run.get('of', '')}", _error(run))
            case {"kind": "review"}:
                span = self._span(record, "review", _error(record))
                span.attributes["gen_ai.evaluation.name"] = f"{record.get('mode', '')} review".strip()
            case {"kind": "damaged"}:
                span = self._span(record, "damaged", "damaged")
                span.parent, self.root.error = self.root.id, "damaged"
            case _:
                span = self._span(record, str(record["kind"]))
        return span


def _stretch(span: Span, time: float) -> None:
    """A clock may have been set back."""
    span.end = max(span.end, time)


def _error(record: Json) -> str:
    is_blocked = record.get("blocked") and not record.get("asked")
    return "blocked" if is_blocked else "failed" if record.get("outcome") == "failed" else ""


def _listed(record: Json, key: str) -> list[Json]:
    value = record.get(key)
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _named(record: Json) -> Json:
    """An attribute cannot be a table, so one is spread over several, and a list of them is JSON."""
    standard, named = STANDARD.get(str(record["kind"]), {}), Json()
    for key, value in record.items():
        if isinstance(value, dict):
            named |= {f"nosayso.{key}.{inner}": _plain(each) for inner, each in value.items()}
        elif key not in UNSAID:
            named[standard.get(key) or f"nosayso.{key}"] = _plain(value)
    if rules := [str(finding["rule"]) for finding in _listed(record, "findings") if "rule" in finding]:
        named["nosayso.rules"] = list(dict.fromkeys(rules))
    return named


def _plain(value: Any) -> Any:
    """A collector refuses a request that is too large."""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return list(map(_plain, value))
    if isinstance(value, list | dict):
        value = to_json(value)
    return f"{value[:TEXT_KEPT]}…" if isinstance(value, str) and len(value) > TEXT_KEPT else value


def _messages(record: Json, **about: str) -> str:
    return to_json([about | {"parts": [{"type": "text", "content": _plain(record["text"])}]}])
