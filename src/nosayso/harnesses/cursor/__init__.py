"""Cursor's hook payloads, from its documentation. None of this has been run with Cursor."""

from __future__ import annotations

import os

from nosayso.harnesses.dialect import BOUNDARIES, field, is_feedback
from nosayso.harnesses.tools import MCP, NATIVE_SHELL, OTHER, Tool, identified, object_in, search, using
from nosayso.kernel.event import Event
from nosayso.kernel.lean import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.check import Sandbox
    from nosayso.kernel.event import Kind

KINDS: dict[str, Kind] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "call",
    "postToolUse": "result",
    "postToolUseFailure": "result",
    "stop": "stop",
    "preCompact": "compact",
    "sessionEnd": "end",
}
ASIDES = ("afterAgentResponse", "afterShellExecution")
"""They are no events of ours, but only they tell the closing message and whether there is a sandbox."""
DEAF_AT = ("prompt", "call")

TOOLS = {
    "Shell": Tool("shell", "command", "cwd", dialect=NATIVE_SHELL),
    "Read": Tool("read", "file_path"),
    "Grep": search("file_path", lambda given: given.get("output_mode", "content") == "content"),
    "Write": Tool("write", "file_path", "content", "replace"),
    "StrReplace": Tool("write", "file_path", "new_string"),
    "Delete": Tool("write", "file_path", how="delete"),
    "Task": Tool("subagent", "prompt"),
}
SPELLINGS = {"working_directory": "cwd", "path": "file_path", "contents": "content"}
"""The editor and the CLI do not always name an input alike."""


def event(payload: Json, now: float) -> Event | None:
    name = field(payload, "hook_event_name", str, required=True)
    if name not in KINDS and name not in ASIDES:
        return None
    roots = [root for root in field(payload, "workspace_roots", list) if isinstance(root, str)]
    common = Event(
        kind=KINDS.get(name, "result"),
        agent="cursor",
        session=field(payload, "conversation_id", str) or field(payload, "session_id", str, required=True),
        time=now,
        cwd=_path(field(payload, "cwd", str) or next(iter(roots), "") or started_in()),
        call=field(payload, "tool_use_id", str),
        tool=field(payload, "tool_name", str),
        transcript=field(payload, "transcript_path", str),
    )
    if name in ASIDES or name == "stop":
        return _with_notes(name, common, payload)
    if common.kind in BOUNDARIES:
        return common
    if common.kind == "prompt":
        text = field(payload, "prompt", str)
        return common.replace(text=text, human=not is_feedback(text))
    call = call_of(common, object_in(payload.get("tool_input")))
    return call if call.kind == "call" else _result(call, payload)


def _path(path: str) -> str:
    """On Windows a root comes as /c:/folder."""
    return path[1:] if os.name == "nt" and path[:1] == "/" and path[2:3] == ":" else path


def _with_notes(name: str, event: Event, payload: Json) -> Event | None:
    from nosayso.harnesses.cursor.notes import Notes

    notes, turn = Notes(event, started_in()), field(payload, "generation_id", str)
    if name == "afterAgentResponse":
        notes.said(turn, field(payload, "text", str))
    elif name == "afterShellExecution":
        notes.ran(field(payload, "command", str), payload.get("sandbox"))
    elif payload.get("status", "completed") == "completed":  # A turn that was interrupted is not sent back.
        return event.replace(text=notes.closing(turn))
    return None


def call_of(event: Event, given: Json) -> Event:
    event = event if event.call else identified(event, given)
    if event.tool.startswith("MCP:"):
        return using(event.replace(tool=f"mcp__{event.tool.removeprefix('MCP:')}"), MCP, given)
    given = {SPELLINGS.get(key, key): value for key, value in given.items() if value}
    return using(event, TOOLS.get(event.tool, OTHER), given)


def _result(event: Event, payload: Json) -> Event:
    if payload["hook_event_name"] == "postToolUseFailure":
        failed = payload.get("failure_type") == "error" and not payload.get("is_interrupt")
        return event.replace(status=1 if failed else None, output=field(payload, "error_message", str))
    if event.action != "shell":
        return event.replace(status=0)
    told = payload.get("tool_output")
    result = object_in(told)
    if "exitCode" not in result:
        return event.replace(output=told if isinstance(told, str) else "", background=told is None)
    output = "\n".join(filter(None, (field(result, key, str) for key in ("output", "stdout", "stderr"))))
    return event.replace(status=None if result["exitCode"] is None else field(result, "exitCode", int), output=output)


def reply(event: Event, block: str, advice: str, receipt: str, ask: bool = False) -> Json:
    """No call is attended: Cursor does not enforce "ask" before a tool. It has no way to show a receipt."""
    if block and event.kind == "call":
        return {"permission": "deny", "user_message": block, "agent_message": block}
    if block and event.kind == "prompt":
        return {"continue": False, "user_message": block}
    if block and event.kind == "stop":
        return {"followup_message": block}
    return {"additional_context": advice} if advice and event.kind in ("start", "result") else {}


def started_in() -> str:
    """The user's hooks run in ~/.cursor."""
    return _path(os.environ.get("CURSOR_PROJECT_DIR") or os.getcwd())


def sandbox(event: Event) -> Sandbox | None:
    from nosayso.harnesses.cursor.notes import Notes
    from nosayso.kernel.check import Sandbox

    return None if Notes(event, started_in()).is_unconfined() else Sandbox("Cursor's sandbox")
