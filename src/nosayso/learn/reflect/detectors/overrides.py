"""A call that nosayso stopped and the person let through."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.tokens import weight
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.quoting import short
from nosayso.learn.reflect.story import Step, Story

KIND = "overridden-block"


def find(story: Story) -> Iterator[Mistake]:
    """A transcript shows the refusal, and later the same call running."""
    stopped: dict[object, tuple[Step, str]] = {}
    for step in story.steps:
        event = step.event
        call = event.tool, event.text, event.paths
        if event.kind == "call" and (why := re.search(r"(?s)nosayso: (.*?)(?:\.\s|$).*nosayso allow", event.output)):
            stopped[call] = step, why[1]
        elif event.kind == "result" and call in stopped and stopped[call][0].turn < step.turn:
            refusal, reason = stopped.pop(call)
            what = short(event.text or " ".join((event.tool, *event.paths)), 80)
            facts = {"rule": "", "wrong": False, "command": what, "why": ""}
            quote = f"`{what}` was stopped ({short(reason, 80)}), and you let it through"
            yield mistake(KIND, f"You overrode a block of `{what}`", quote, refusal, [refusal, step], **facts)


def in_ledger(ledger: Ledger) -> Iterator[Mistake]:
    """A ledger also knows the rule and the person's reason, and what they answered when the agent asked."""
    if not any(ledger.having(b'"allow"', b'"asked"')):
        return
    calls: dict[str, Json] = {}
    asked: dict[str, list[str]] = {}
    turn = 0
    for record in ledger.records():
        kind, call = record["kind"], record.get("call") or record.get("of", "")
        turn += kind == "prompt" and bool(record.get("human"))
        if kind == "call":
            calls[call] = record | {"turn": max(turn, 1)}
        elif kind == "verdict" and record.get("asked"):
            asked[call] = [finding["rule"] for finding in record["findings"] if finding["action"] == "stop"]
        elif call in calls and (kind == "allow" or (kind == "result" and call in asked)):
            yield from _overridden(ledger, calls.pop(call), record.get("rules") or asked[call], record)


def _overridden(ledger: Ledger, call: Json, rules: list[str], leave: Json) -> Iterator[Mistake]:
    what = short(call.get("text") or " ".join((call.get("tool", ""), *call.get("paths", ()))), 80)
    wrong, why = bool(leave.get("wrong")), short(leave.get("text", ""))
    quote = f"`{what}` was stopped, and you {'called that wrong' if wrong else 'let it through'}"
    for rule in dict.fromkeys(rules):
        yield Mistake(
            kind=KIND,
            topic=f"You overrode the rule {rule}",
            quote=f'{quote}: "{why}"' if why else quote,
            tokens=2 * weight(call.get("text", "")),
            dollars=0.0,
            agent=call.get("agent", ""),
            session=ledger.name,
            turn=call["turn"],
            place=f"{ledger.file}:{call['seq']}",
            time=call["time"],
            cwd=call.get("cwd", ""),
            skill="",
            facts={"rule": rule, "wrong": wrong, "command": what, "why": why},
        )
