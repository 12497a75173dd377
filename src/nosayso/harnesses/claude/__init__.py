"""Claude Code's hook payloads, as of version 2.1."""

from __future__ import annotations

import os

from nosayso.harnesses import dialect
from nosayso.harnesses.dialect import field
from nosayso.harnesses.dialect import reply as reply
from nosayso.kernel.event import Edit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.check import Sandbox
    from nosayso.kernel.event import Action, Event
    from nosayso.kernel.lean import Json

# Each tool's action, and the input that says what it acts on.
TOOLS: dict[str, tuple[Action, str]] = {
    "Bash": ("shell", "command"),
    "PowerShell": ("shell", "command"),
    "Monitor": ("shell", "command"),
    "Read": ("read", "file_path"),
    "Grep": ("read", "path"),
    "Glob": ("read", "path"),
    "Write": ("write", "file_path"),
    "Edit": ("write", "file_path"),
    "MultiEdit": ("write", "file_path"),
    "NotebookEdit": ("write", "notebook_path"),
    "Agent": ("subagent", "prompt"),
    "Task": ("subagent", "prompt"),
    "Skill": ("skill", "skill"),
    "ExitPlanMode": ("plan", "plan"),
    "TodoWrite": ("plan", "todos"),
    "TaskCreate": ("plan", "subject"),
    "TaskUpdate": ("plan", "subject"),
}


def event(payload: Json, now: float) -> Event | None:
    if "cursor_version" in payload or ("COPILOT_CLI" in os.environ and "timestamp" in payload):
        return None  # Both run Claude Code's hooks, with payloads of their own.
    if payload.get("hook_event_name") == "SubagentStop" and not payload.get("agent_type"):
        return None  # Compaction.
    common = dialect.event("claude", payload, now)
    if common is None or common.kind == "start":
        return common
    if common.kind == "prompt":
        return common.replace(human=common.human and not common.text.lstrip().startswith("<task-notification>"))
    if common.kind == "stop":
        return common.replace(background=_waits(common, field(payload, "background_tasks", list)))
    call = _call(common, field(payload, "tool_input", dict))
    return _result(call, payload) if call.kind == "result" else call.replace(attended=_is_attended(payload))


def _is_attended(payload: Json) -> bool:
    """In the other modes the person has chosen not to be asked, and may well be away."""
    headless = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "sdk").startswith("sdk")
    return not headless and payload.get("permission_mode") in ("default", "acceptEdits", "plan")


def _waits(stop: Event, tasks: list[object]) -> bool:
    if not tasks:
        return False
    from nosayso.harnesses.claude.background import is_pending

    return any(isinstance(task, dict) and is_pending(task, stop) for task in tasks)


def _call(event: Event, given: Json) -> Event:
    action, key = TOOLS.get(event.tool, ("mcp" if event.tool.startswith("mcp__") else "other", ""))
    if action == "plan":
        change = f"task {given['taskId']} {given.get('status', 'changed')}" if "taskId" in given else ""
        return event.replace(action=action, text=dialect.plan_text(given.get(key) or change, "content"))
    subject = field(given, key, str)
    if action in ("read", "write"):
        return _on_file(
            event.replace(action=action, paths=(os.path.join(event.cwd, subject),) if subject else ()), given
        )
    if event.tool == "PowerShell":
        return event.replace(action=action, text=subject, dialect="powershell")
    return event.replace(action=action, text=subject, given=given if action == "mcp" else None)


def _on_file(event: Event, given: Json) -> Event:
    if event.tool in ("Grep", "Glob"):
        return event.replace(search=field(given, "pattern", str) if given.get("output_mode") == "content" else "")
    if event.action == "read" or not event.paths:
        return event
    parts = [part for part in (given, *field(given, "edits", list)) if isinstance(part, dict)]
    added = "\n".join(field(part, key, str) for part in parts for key in ("content", "new_string", "new_source"))
    return event.replace(edits=(Edit(event.paths[0], "replace" if event.tool == "Write" else "change", added),))


def _result(event: Event, payload: Json) -> Event:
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
