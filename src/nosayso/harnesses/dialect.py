"""The hook protocol that Claude Code began, and that the other agents follow more or less closely."""

from __future__ import annotations

import os

from nosayso.kernel.errors import Problem
from nosayso.kernel.event import Event
from nosayso.kernel.lean import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from nosayso.kernel.event import Kind

    T = TypeVar("T")

KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "call",
    "PostToolUse": "result",
    "PostToolUseFailure": "result",
    "Stop": "stop",
    "SubagentStop": "stop",
    "PreCompact": "compact",
    "SessionEnd": "end",
}
BOUNDARIES = ("start", "compact", "end")
"""The kinds of event that carry nothing but the common fields."""
PLAN_LENGTH = 200


def field(payload: Json, key: str, kind: type[T], required: bool = False) -> T:
    value = payload.get(key)
    if value is None and not required:
        return kind()
    if not isinstance(value, kind):
        raise Problem(f"the hook's payload has {'no' if value is None else 'a wrong kind of'} `{key}`.")
    return value


def event(agent: str, payload: Json, now: float, kinds: dict[str, Kind] = KINDS) -> Event | None:
    """The fields that all agents of this dialect spell alike."""
    kind = kinds.get(field(payload, "hook_event_name", str, required=True))
    if not kind:
        return None
    text = typed(field(payload, "prompt", str)) if kind == "prompt" else field(payload, "last_assistant_message", str)
    return Event(
        kind=kind,
        agent=agent,
        session=field(payload, "session_id", str, required=True),
        time=now,
        cwd=field(payload, "cwd", str) or os.getcwd(),
        actor=field(payload, "agent_id", str),
        role=field(payload, "agent_type", str),
        text=text,
        human=kind == "prompt" and not payload.get("agent_id"),
        call=field(payload, "tool_use_id", str),
        tool=field(payload, "tool_name", str),
        transcript=field(payload, "transcript_path", str),
    )


def typed(prompt: str) -> str:
    """Without the blocks that a program which hosts the agent, such as Conductor, adds to the person's words."""
    for tag in ("system_instruction", "system-instruction"):
        own, *blocks = f"\n{prompt}".split(f"\n<{tag}>")
        prompt = "".join([own, *(block.partition(f"</{tag}>")[2] for block in blocks)]).strip() if blocks else prompt
    return prompt


def is_feedback(prompt: str) -> bool:
    """Some agents send a stop's refusal back as a prompt, perhaps joined to those of other hooks."""
    return "\nnosayso: not done yet." in f"\n{prompt}"


def plan_text(items: object, key: str) -> str:
    """A plan in one short line, from its text or from a list of items with their text under `key`."""
    if isinstance(items, list):
        items = "; ".join(str(item[key]) for item in items if isinstance(item, dict) and key in item)
    line = " ".join(items.split()) if isinstance(items, str) else ""
    return line if len(line) <= PLAN_LENGTH else line[: PLAN_LENGTH - 1] + "…"


def reply(event: Event, block: str, advice: str, receipt: str, ask: bool = False) -> Json:
    """Never "allow", which would skip the person's permission prompt, and no other key: Codex would drop a deny."""
    answer: Json = {"systemMessage": receipt} if receipt else {}
    name = next(name for name, kind in KINDS.items() if kind == event.kind)
    name += "Failure" * (event.agent == "claude" and bool(event.status))  # It drops a reply that names another event.
    if block and event.kind == "call":
        specific = {"permissionDecision": "ask" if ask else "deny", "permissionDecisionReason": block}
        return answer | {"hookSpecificOutput": {"hookEventName": name, **specific}}
    if block:
        return answer | {"decision": "block", "reason": block}
    if advice and event.kind != "stop":  # Context at a stop would set the agent going again.
        return answer | {"hookSpecificOutput": {"hookEventName": name, "additionalContext": advice}}
    return answer
