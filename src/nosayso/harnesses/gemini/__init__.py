"""Gemini CLI's hook payloads, as of version 0.72."""

from __future__ import annotations

import os

from nosayso.harnesses import dialect, rows
from nosayso.harnesses.dialect import field
from nosayso.harnesses.tools import MCP, NATIVE_SHELL, OTHER, Tool, identified, search, using
from nosayso.kernel.lean import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.check import Sandbox
    from nosayso.kernel.event import Event, Kind

KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "call",
    "AfterTool": "result",
    "AfterAgent": "stop",
    "SessionEnd": "end",
}
"""`PreCompress` fires before every request, so it does not tell of a compaction."""
DEAF_AT = ("call",)

TOOLS = {
    "run_shell_command": Tool("shell", "command", "dir_path", dialect=NATIVE_SHELL),
    "read_file": Tool("read", "file_path"),
    "read_many_files": Tool("read", "include"),
    "grep_search": search("dir_path", lambda given: not given.get("names_only")),
    "glob": search("dir_path"),
    "list_directory": search("dir_path"),
    "write_file": Tool("write", "file_path", "content", "replace"),
    "replace": Tool("write", "file_path", "new_string"),
    "invoke_agent": Tool("subagent", "prompt"),
    "activate_skill": Tool("skill", "name"),
    "write_todos": Tool("plan", "todos", "description"),
}
BACKGROUND = ("Command moved to background", "Command is running in background")
LABELS = ("Error", "Exit Code", "Signal", "Background PIDs", "Process Group PGID")
"""Of the lines that follow a command's output, in this order and each only if it applies."""
OPENS, CLOSES = "<hook_context>", "</hook_context>"


def event(payload: Json, now: float) -> Event | None:
    common = dialect.event("gemini", payload, now, KINDS)
    if common is None or common.kind in dialect.BOUNDARIES:
        return common
    if common.kind == "prompt":
        return common.replace(text=without_advice(common.text), human=not dialect.is_feedback(common.text))
    if common.kind == "stop":
        return common.replace(text=_closing(common.transcript, field(payload, "prompt_response", str)))
    given = field(payload, "tool_input", dict)
    if mcp := field(payload, "mcp_context", dict):
        common = common.replace(tool=f"mcp__{mcp.get('server_name')}__{mcp.get('tool_name')}")
    call = identified(call_of(common, given), given)
    return call if call.kind == "call" else result_of(call, field(payload, "tool_response", dict))


def without_advice(text: str) -> str:
    """Gemini CLI joins what hooks tell the model to the start or the end of a prompt, or of a call's result."""
    while text.startswith(OPENS) and CLOSES in text:
        text = text.partition(CLOSES)[2].lstrip()
    while text.endswith(CLOSES) and OPENS in text:
        text = text.rpartition(OPENS)[0].rstrip()
    return text


def call_of(event: Event, given: Json) -> Event:
    return using(event, TOOLS.get(event.tool, MCP if event.tool.startswith("mcp__") else OTHER), given)


def _closing(transcript: str, all_text: str) -> str:
    """The payload joins all that was said since the person's prompt, claims that were sent back included."""
    content = rows.last(transcript, '"type":"gemini"')[1].get("content")
    if isinstance(content, list):
        content = "".join(
            part.get("text", "") for part in content if isinstance(part, dict) and not part.get("thought")
        )
    return content if isinstance(content, str) else all_text.strip().rpartition("\n")[2]


def result_of(event: Event, response: Json) -> Event:
    text = response.get("llmContent")
    if event.action != "shell" or not isinstance(text, str):
        return event.replace(status=1 if response.get("error") else 0)
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if not text.startswith("Output: "):  # Cancelled, timed out or still running.
        return event.replace(background=text.startswith(BACKGROUND))
    told = {}
    for label in reversed(LABELS):
        rest, _, line = text.rpartition("\n")
        if line.startswith(f"{label}: "):
            text, told[label] = rest, line.removeprefix(f"{label}: ")
    code = told.get("Exit Code", "" if "Error" in told or "Signal" in told or response.get("error") else "0")
    return event.replace(output=text.removeprefix("Output: "), status=int(code) if code.isdecimal() else None)


def reply(event: Event, block: str, advice: str, receipt: str, ask: bool = False) -> Json:
    """No call is attended: "ask" hangs a headless run, and a payload does not say whether this is one."""
    answer: Json = {"systemMessage": receipt} if receipt else {}
    if block:
        return answer | {"decision": "deny", "reason": block}
    if advice and event.kind in ("start", "prompt", "result"):
        name = next(name for name, kind in KINDS.items() if kind == event.kind)
        return answer | {"hookSpecificOutput": {"hookEventName": name, "additionalContext": advice}}
    if advice and event.kind == "call":  # The model can be told nothing here, so the person is.
        return {"systemMessage": f"{advice}\n{receipt}".strip()}
    return answer


def started_in() -> str:
    return os.environ.get("GEMINI_PROJECT_DIR") or os.getcwd()


def sandbox(event: Event) -> Sandbox | None:
    from nosayso.harnesses.gemini.confinement import find

    return find(started_in())
