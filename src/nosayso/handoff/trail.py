"""How far a run has come. Each session's start and end reads this, and most need no more."""

from __future__ import annotations

from nosayso.handoff import presence
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.ledger import Ledger
from nosayso.log import ends_turn
from nosayso.work import undone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Trail(Record):
    """What the ledger alone tells of a run."""

    agent: str = ""
    time: float = 0
    ended: bool = False
    in_turn: bool = False
    """No stop has been let through since the last prompt or call."""
    acted: bool = False
    """It has done more than read."""
    running: str = ""
    """The last call that has no result."""
    plan: str = ""
    said: str = ""
    receipt: str = ""
    failing: Sequence[str] = ()
    undone: bool = False
    """The work last judged has been taken back. `receipt` and `failing` are those from before it."""


def trail_of(ledger: Ledger) -> Trail:
    found: Json = {}
    calls: dict[str, str] = {}
    spans = undone.of(ledger)
    for record in ledger.records():
        kind, is_main = record["kind"], not record.get("actor")
        if "agent" in record:
            found |= {"agent": record["agent"], "time": record["time"], "ended": kind == "end"}
        if kind == "call":
            action = record.get("action", "")
            calls[record.get("call", "")] = record.get("text", "") if action == "shell" else ""
            found |= {"in_turn": True, "acted": found.get("acted") or action not in ("read", "plan")}
            found |= {"plan": record.get("text", "")} if action == "plan" and is_main else {}
        elif kind == "result":
            calls.pop(record.get("call", ""), "")
        elif kind == "prompt" and record.get("human"):
            found |= {"in_turn": True, "said": ""}
        elif kind == "stop" and is_main:
            found |= {"in_turn": bool(record.get("background")), "said": record.get("text", "")}
            calls.clear()
        elif kind == "judged" and is_main:
            found |= {"undone": True, "said": ""} if undone.covers(spans, record["time"]) else _judgement(record)
        elif kind == "verdict" and record.get("blocked"):
            calls.pop(record.get("call", ""), "")
            found |= {"in_turn": True} if ends_turn(record) else {}
    return Trail(**found, running=next(filter(None, reversed(calls.values())), ""))


def _judgement(record: Json) -> Json:
    failing = [name for check in record.get("checks", ()) for name in check["failed"]]
    return {"receipt": record["receipt"], "failing": failing if record["outcome"] == "failed" else [], "undone": False}


def is_over(ledger: Ledger, trail: Trail) -> bool:
    given_up = trail.in_turn and not trail.running and presence.is_silent(ledger)
    return trail.ended or given_up or presence.is_gone(ledger)
