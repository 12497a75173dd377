"""What each tool puts in a model's context, how long it stays there, and how much of it was for nothing.

A tool's output is paid for once when it is added, and again, from the cache, with each request until a compaction.
"""

from __future__ import annotations

import time
from zlib import crc32

import msgspec

from nosayso.harnesses.transcript import IMAGE_TOKENS, Recorded, Request

HUGE = 5000
"""Tokens of one output, beyond which the rest counts as waste."""


class Load(msgspec.Struct, array_like=True):
    calls: int = 0
    failed: int = 0
    added: int = 0
    carried: int = 0
    largest: int = 0
    line: int = 0

    def include(self, other: Load) -> None:
        self.calls += other.calls
        self.failed += other.failed
        self.added += other.added
        self.carried += other.carried
        if other.largest > self.largest:
            self.largest, self.line = other.largest, other.line


class Call(msgspec.Struct, array_like=True):
    tool: str
    action: str
    mark: int
    """A checksum of its input."""
    weight: int


class Context(msgspec.Struct):
    """One actor's. Loads are named by a tool and a kind of waste, with a tab between."""

    fresh: dict[str, Load] = {}
    held: dict[str, int] = {}
    read: set[int] = set()
    failed: set[int] = set()
    message: str = ""
    size: int = 0
    """Of the latest request."""
    cached: int = 0


class Memory(msgspec.Struct):
    """What must be kept between two readings of a growing transcript."""

    contexts: dict[str, Context] = {}
    calls: dict[str, Call] = {}


class Loads:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.sums: dict[tuple[str, str], dict[str, Load]] = {}

    def rows(self) -> list[tuple[object, ...]]:
        return [
            (day, model, *name.split("\t"), *msgspec.structs.astuple(load))
            for (day, model), loads in self.sums.items()
            for name, load in loads.items()
        ]

    def take(self, item: Recorded | Request) -> None:
        contexts = self.memory.contexts
        context = contexts.get(item.actor) or contexts.setdefault(item.actor, Context())
        if isinstance(item, Request):
            self._bill(context, item)
        elif item.kind == "call":
            action = "search" if item.search is not None else item.action
            texts = (text for edit in item.edits for text in (edit.added, edit.removed))
            mark = _checksum("\0".join((item.tool, item.text, item.search or "", str(item.given), *item.paths, *texts)))
            self.memory.calls[item.call] = Call(" ".join(item.tool.split()), action, mark, item.weight)
        elif item.kind == "result" and (call := self.memory.calls.pop(item.call, None)):
            self._add(context, call, item)
        elif item.kind == "prompt":
            context.failed.clear()
            if item.images:
                _fresh(context, "\timage", item.images * IMAGE_TOKENS, item.line)
        elif item.kind == "compact":
            context.held, context.read, context.cached = {}, set(), 0

    def _add(self, context: Context, call: Call, result: Recorded) -> None:
        _fresh(context, f"{call.tool}\t", call.weight + result.weight, result.line, bool(result.status))
        waste, tokens = _waste(context, call, result)
        if waste:
            load = _fresh(context, f"{call.tool}\t{waste}", tokens, result.line)
            load.carried += context.size if waste == "retry" else 0  # The whole request was for nothing.
        if result.status:
            context.failed.add(call.mark)
        elif call.action in ("write", "shell", "subagent") or call.mark in context.failed:
            context.failed.clear()  # Something may have changed.

    def _bill(self, context: Context, request: Request) -> None:
        if request.message == context.message:
            return
        context.message = request.message
        sums = self.sums.setdefault((time.strftime("%Y-%m-%d", time.localtime(request.time)), request.model), {})
        held = sum(tokens for name, tokens in context.held.items() if name.endswith("\t"))  # Waste is a part of it.
        if held > request.context:  # The agent has cleared old outputs, or gone back, and left no mark.
            context.held = {name: tokens * request.context // held for name, tokens in context.held.items()}
        for name, tokens in context.held.items():
            (sums.get(name) or sums.setdefault(name, Load())).carried += tokens
        for name, load in context.fresh.items():
            sums.setdefault(name, Load()).include(load)
            context.held[name] = context.held.get(name, 0) + load.added
        if (missed := min(context.cached - request.cache_read, request.cache_write)) > HUGE:
            sums.setdefault("\tcache miss", Load()).include(Load(1, 0, missed))
        context.fresh, context.size, context.cached = {}, request.context, request.cache_read + request.cache_write


def _waste(context: Context, call: Call, result: Recorded) -> tuple[str, int]:
    if result.status and call.mark in context.failed and call.action != "other":
        return "retry", call.weight + result.weight
    if result.images:
        return "image", result.images * IMAGE_TOKENS
    if call.action == "read" and result.status == 0:
        shown = call.mark << 31 ^ _checksum(result.output)
        if shown in context.read:
            return "re-read", result.weight
        context.read.add(shown)
    return ("huge output", result.weight - HUGE) if result.weight > HUGE else ("", 0)


def _fresh(context: Context, name: str, tokens: int, line: int, failed: bool = False) -> Load:
    load = context.fresh.setdefault(name, Load())
    load.include(Load(1, failed, tokens, 0, tokens, line))
    return load


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))
