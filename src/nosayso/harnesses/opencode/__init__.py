"""OpenCode, as of version 1.19, has no hooks of its own. `plugin.js` makes some, and speaks Claude Code's dialect."""

from __future__ import annotations

import os

from nosayso.harnesses import dialect
from nosayso.harnesses.dialect import field
from nosayso.harnesses.dialect import reply as reply
from nosayso.harnesses.tools import MCP, NATIVE_SHELL, OTHER, Tool, search, using
from nosayso.kernel.lean import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.check import Sandbox
    from nosayso.kernel.event import Event

TOOLS = {
    "bash": Tool("shell", "command", "workdir", dialect="" if "bash" in os.environ.get("SHELL", "") else NATIVE_SHELL),
    "read": Tool("read", "filePath"),
    "grep": search("path", lambda _: True),
    "glob": search("path"),
    "write": Tool("write", "filePath", "content", "replace"),
    "edit": Tool("write", "filePath", "newString"),
    "apply_patch": Tool("write", "patchText", is_patch=True),
    "task": Tool("subagent", "prompt"),
    "skill": Tool("skill", "name"),
    "todowrite": Tool("plan", "todos", "content"),
    "plan_enter": OTHER,
    "plan_exit": OTHER,
}
"""An MCP tool is named `server_tool`, so the built-in tools with an underscore are all here."""


def event(payload: Json, now: float) -> Event | None:
    common = dialect.event("opencode", payload, now)
    if common is None or common.kind in (*dialect.BOUNDARIES, "stop"):
        return common
    if common.kind == "prompt":
        return common.replace(human=common.human and bool(common.text) and not dialect.is_feedback(common.text))
    call = call_of(common, field(payload, "tool_input", dict))
    return call if call.kind == "call" else result_of(call, field(payload, "tool_response", dict))


def call_of(event: Event, given: Json) -> Event:
    return using(event, TOOLS.get(event.tool, MCP if "_" in event.tool else OTHER), given)


def result_of(call: Event, response: Json) -> Event:
    if call.action != "shell":
        return call.replace(status=0)
    status = None if response.get("exit") is None else field(response, "exit", int)
    return call.replace(status=status, output=field(response, "output", str))


def started_in() -> str:
    return os.getcwd()


def sandbox(event: Event) -> Sandbox | None:
    """OpenCode has none."""
    return None
