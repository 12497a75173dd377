"""Copilot CLI's hook payloads, as of version 1.0.102. They do not name their event, but their keys tell it."""

from __future__ import annotations

import os

from nosayso.harnesses import notice
from nosayso.harnesses.dialect import BOUNDARIES, field, is_feedback
from nosayso.harnesses.tools import MCP, OTHER, Tool, identified, object_in, search, using
from nosayso.kernel.event import Event
from nosayso.kernel.lean import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.check import Sandbox
    from nosayso.kernel.event import Kind

MARKS: dict[str, Kind] = {
    "stopReason": "stop",
    "toolResult": "result",
    "reason": "end",
    "error": "result",
    "toolName": "call",
    "prompt": "prompt",
    "source": "start",
    "trigger": "compact",
}
"""The first of these keys that a payload has gives its kind."""
GREP = search("paths", lambda given: given.get("output_mode") == "content")
TOOLS = {
    "bash": Tool("shell", "command"),
    "powershell": Tool("shell", "command", dialect="powershell"),
    "write_bash": Tool("shell", "input"),
    "write_powershell": Tool("shell", "input", dialect="powershell"),
    "view": Tool("read", "path"),
    "grep": GREP,
    "rg": GREP,
    "glob": search("paths"),
    "create": Tool("write", "path", "file_text", "replace"),
    "edit": Tool("write", "path", "new_str"),
    "apply_patch": Tool("write", "input", is_patch=True),
    "task": Tool("subagent", "prompt"),
    "skill": Tool("skill", "skill"),
    "update_todo": Tool("plan", "todos"),
    "exit_plan_mode": Tool("plan", "summary"),
}


def event(payload: Json, now: float) -> Event | None:
    kind = next((kind for key, kind in MARKS.items() if key in payload), None)
    if not kind or "hook_event_name" in payload or "hookEventName" in payload:
        return None  # Also VS Code's own agent, which reads the same files and has other tools.
    common = Event(
        kind=kind,
        agent="copilot",
        session=_session(payload),
        time=now,
        cwd=field(payload, "cwd", str) or os.getcwd(),
        actor=field(payload, "agentId", str),
        role=field(payload, "agentType", str),
        tool=field(payload, "toolName", str),
        transcript=field(payload, "transcriptPath", str),
    )
    if kind in BOUNDARIES:
        return common
    if kind == "prompt":
        text = field(payload, "prompt", str)
        is_notice = text.lstrip().startswith("<system_notification>")
        return common.replace(text=text, human=not (common.actor or is_notice or is_feedback(text)))
    if kind == "stop":
        return _stop(common, payload)
    given = input_of(payload.get("toolArgs"))
    call = identified(call_of(common, given), given)
    return call if kind == "call" else result_of(call, field(payload, "toolResult", dict))


def input_of(arguments: object) -> Json:
    return object_in(arguments) or ({"input": arguments} if isinstance(arguments, str) else {})


def call_of(event: Event, given: Json) -> Event:
    return using(event, TOOLS.get(event.tool, MCP if "-" in event.tool else OTHER), given)


def _session(payload: Json) -> str:
    """Most of a subagent's events carry its own id as the session's."""
    own, parent = field(payload, "sessionId", str, required=True), field(payload, "parentAgentId", str)
    if not parent:
        return own
    from nosayso.harnesses.copilot import session_file

    return session_file.session_of(parent)


def _stop(event: Event, payload: Json) -> Event | None:
    if event.actor and "response" not in payload:
        return None  # A subagent fires `agentStop`, and then `subagentStop`, which has its text.
    from nosayso.harnesses.copilot import session_file

    session_file.catch_up(event.transcript, field(payload, "timestamp", int))
    text = field(payload, "response", str) if event.actor else session_file.closing(event.transcript)
    return event.replace(text=text)


def result_of(event: Event, result: Json) -> Event:
    """A command that failed is a success too. Only the last line of its text has its status."""
    if result.get("resultType") != "success":
        return event.replace(status=1)
    if event.action != "shell":
        return event.replace(status=0)
    text = field(result, "textResultForLlm", str)
    output, _, last = text.rstrip().rpartition("\n")
    code = last.rpartition(" with exit code ")[2].removesuffix(">")
    if last.startswith("<") and code.isdecimal():
        return event.replace(status=int(code), output=output)
    return event.replace(output=text, background="<command " in last)


def reply(event: Event, block: str, advice: str, receipt: str, ask: bool = False) -> Json:
    """No call is attended: a payload does not say whether anyone is there to ask."""
    if block and event.kind == "call":
        return {"permissionDecision": "deny", "permissionDecisionReason": block}
    if block:
        return {"decision": "block", "reason": block}
    if advice and event.kind != "stop":
        return {"additionalContext": advice}
    return notice("copilot", receipt) if receipt else {}


def started_in() -> str:
    return os.environ.get("COPILOT_PROJECT_DIR") or os.getcwd()


def sandbox(event: Event) -> Sandbox | None:
    from nosayso.harnesses.copilot import session_file

    return session_file.sandbox(event.transcript or session_file.file_of(event.session))
