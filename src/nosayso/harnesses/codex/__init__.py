"""Codex's hook payloads, as of version 0.177."""

from __future__ import annotations

import os

from nosayso.harnesses import dialect, rows
from nosayso.harnesses.dialect import field
from nosayso.harnesses.dialect import reply as reply
from nosayso.harnesses.tools import MCP, NATIVE_SHELL, OTHER, Tool, using
from nosayso.kernel.lean import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.check import Sandbox
    from nosayso.kernel.event import Event

TRANSCRIPT_TAIL = 1 << 18
TOOLS = {
    "Bash": Tool("shell", "command", dialect=NATIVE_SHELL),
    "apply_patch": Tool("write", "command", is_patch=True),
    "update_plan": Tool("plan", "plan", "step"),
}


def event(payload: Json, now: float) -> Event | None:
    common = dialect.event("codex", payload, now)
    if common and common.kind == "stop":  # A subagent's sandbox is in its own transcript.
        return common.replace(transcript=field(payload, "agent_transcript_path", str) or common.transcript)
    if common is None or common.kind not in ("call", "result"):
        return common
    given = payload.get("tool_input")
    call = call_of(common, given if isinstance(given, dict) else {})
    if call.kind == "call":
        return call
    if call.action != "shell":
        return call.replace(status=0)
    output = field(payload, "tool_response", str)
    return call.replace(output=output, status=_exit_code(call, reach=TRANSCRIPT_TAIL + 8 * len(output)))


def call_of(event: Event, given: Json) -> Event:
    if event.tool.endswith("spawn_agent"):
        return using(event, Tool("subagent", "message"), given)
    return using(event, TOOLS.get(event.tool, MCP if event.tool.startswith("mcp__") else OTHER), given)


def _exit_code(event: Event, reach: int) -> int | None:
    """The payload has none, but the transcript has it by now, in the row of the item with the call's id."""
    try:
        return int(rows.last(event.transcript, f'"id":"{event.call}"', reach)[1]["payload"]["item"]["exit_code"])
    except (ValueError, KeyError, TypeError):
        return None


def started_in() -> str:
    return os.getcwd()


def sandbox(event: Event) -> Sandbox | None:
    from nosayso.harnesses.codex.confinement import find

    return find(event, started_in())
