"""Claude Code's hook payloads, as of version 2.1."""

from __future__ import annotations

import os

from nosayso.harnesses import dialect
from nosayso.harnesses.dialect import field
from nosayso.harnesses.dialect import reply as reply
from nosayso.harnesses.tools import MCP, OTHER, Tool, search, using

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.check import Sandbox
    from nosayso.kernel.event import Event
    from nosayso.kernel.lean import Json

TOOLS = {
    "Bash": Tool("shell", "command"),
    "PowerShell": Tool("shell", "command", dialect="powershell"),
    "Monitor": Tool("shell", "command"),
    "Read": Tool("read", "file_path"),
    "Grep": search("path", lambda given: given.get("output_mode") == "content"),
    "Glob": search("path"),
    "Write": Tool("write", "file_path", "content", "replace"),
    "Edit": Tool("write", "file_path", "new_string"),
    "MultiEdit": Tool("write", "file_path", "new_string"),
    "NotebookEdit": Tool("write", "notebook_path", "new_source"),
    "Agent": Tool("subagent", "prompt"),
    "Task": Tool("subagent", "prompt"),
    "Skill": Tool("skill", "skill"),
    "ExitPlanMode": Tool("plan", "plan"),
    "TodoWrite": Tool("plan", "todos", "content"),
    "TaskCreate": Tool("plan", "subject"),
    "TaskUpdate": Tool("plan", "subject"),
}


def event(payload: Json, now: float) -> Event | None:
    if "cursor_version" in payload or ("COPILOT_CLI" in os.environ and "timestamp" in payload):
        return None  # Both run Claude Code's hooks, with payloads of their own.
    if payload.get("hook_event_name") == "SubagentStop" and not payload.get("agent_type"):
        return None  # Compaction.
    common = dialect.event("claude", payload, now)
    if common is None or common.kind in dialect.BOUNDARIES:
        return common
    if common.kind == "prompt":
        return common.replace(human=common.human and not common.text.lstrip().startswith("<task-notification>"))
    if common.kind == "stop":
        return common.replace(background=_waits(common, field(payload, "background_tasks", list)))
    call = call_of(common, field(payload, "tool_input", dict))
    return result_of(call, payload) if call.kind == "result" else call.replace(attended=_is_attended(payload))


def _is_attended(payload: Json) -> bool:
    """In the other modes the person has chosen not to be asked, and may well be away."""
    headless = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "sdk").startswith("sdk")
    return not headless and payload.get("permission_mode") in ("default", "acceptEdits", "plan")


def _waits(stop: Event, tasks: list[object]) -> bool:
    if not tasks:
        return False
    from nosayso.harnesses.claude.background import is_pending

    return any(isinstance(task, dict) and is_pending(task, stop) for task in tasks)


def call_of(event: Event, given: Json) -> Event:
    call = using(event, TOOLS.get(event.tool, MCP if event.tool.startswith("mcp__") else OTHER), given)
    if call.action == "plan" and not call.text and "taskId" in given:
        return call.replace(text=f"task {given['taskId']} {given.get('status', 'changed')}")
    return call.replace(background=True) if call.tool == "Monitor" and call.kind == "call" else call


def result_of(event: Event, payload: Json) -> Event:
    if "error" in payload:
        first, _, rest = field(payload, "error", str).partition("\n")
        code = first.removeprefix("Exit code ")
        status = int(code) if code.isdecimal() else None if payload.get("is_interrupt") else 1
        return event.replace(status=status, output=rest if code.isdecimal() else first)
    response = payload.get("tool_response")
    if event.action != "shell" or not isinstance(response, dict):
        return event.replace(status=0)
    # A command that has only started, or whose status Claude Code took as harmless, is reported as a success too.
    background = bool(response.get("backgroundTaskId")) or event.tool == "Monitor"
    unsure = background or response.get("interrupted") or response.get("returnCodeInterpretation")
    output = f"{field(response, 'stdout', str)}\n{field(response, 'stderr', str)}"
    return event.replace(status=None if unsure else 0, output=output, background=background)


def started_in() -> str:
    return os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()


def sandbox(event: Event) -> Sandbox | None:
    from nosayso.harnesses.claude.confinement import find

    return find(event, started_in())
