"""Each agent's tools are a table. This makes an event of a call to one."""

from __future__ import annotations

import os

from nosayso.harnesses.dialect import field, plan_text
from nosayso.kernel.event import Edit
from nosayso.kernel.lean import Json, Record, digest, from_json, to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nosayso.kernel.event import Action, Event, How

NATIVE_SHELL = "powershell" if os.name == "nt" else ""
"""The language of a shell tool that has one name on every system."""
DETACHING = ("run_in_background", "is_background", "detach")
"""The inputs by which agents leave a command running."""
OLD_TEXT = ("old_string", "oldString", "old_str")
OWN = {
    "check": "nosayso check",
    "flow_status": "nosayso flow status",
    "flow_next": "nosayso flow next",
    "recall": "nosayso memory search",
    "remember": "nosayso memory add",
    "review": "nosayso review",
}
"""The tools of `nosayso mcp`, each with the command that it stands for."""


class Tool(Record):
    """What a tool does, and which of its inputs tell more."""

    action: Action
    subject: str = ""
    """The input with the command, the path or paths, the task or the plan."""
    detail: str = ""
    """The input with a shell's folder or a write's new text; in a plan, the key of each item's text."""
    how: How = "change"
    dialect: str = ""
    shows_lines: Callable[[Json], bool] | None = None
    """For a search: whether, given this input, it shows more than names and counts."""
    is_patch: bool = False


MCP, OTHER = Tool("mcp"), Tool("other")


def search(subject: str, shows_lines: Callable[[Json], bool] = lambda _: False) -> Tool:
    return Tool("read", subject, shows_lines=shows_lines)


def using(event: Event, tool: Tool, given: Json) -> Event:
    if tool.is_patch:
        from nosayso.harnesses.patch import applying

        return applying(event, field(given, tool.subject, str))
    event = event.replace(action=tool.action)
    if tool.action in ("read", "write"):
        return _on_files(event, tool, given)
    if tool.action == "plan":
        return event.replace(text=plan_text(given.get(tool.subject), tool.detail))
    if tool.action == "mcp":
        server, _, name = event.tool.removeprefix("mcp__").replace("__", "_").replace("-", "_").partition("_")
        return event.replace(given=given, text=OWN.get(name, "") if server == "nosayso" else "")
    if folder := field(given, tool.detail, str):
        event = event.replace(cwd=os.path.normpath(os.path.join(event.cwd, folder)))
    if event.kind == "call" and any(given.get(key) is True for key in DETACHING):
        event = event.replace(background=True)
    return event.replace(text=field(given, tool.subject, str), dialect=tool.dialect)


def _on_files(event: Event, tool: Tool, given: Json) -> Event:
    several = given.get(tool.subject)
    names = map(str, several) if isinstance(several, list) else [field(given, tool.subject, str)]
    event = event.replace(paths=tuple(os.path.join(event.cwd, name) for name in names if name))
    if tool.shows_lines:
        pattern = ("(?i)" if given.get("-i") else "") + field(given, "pattern", str)
        glob = str(given.get("glob") or given.get("include") or given.get("include_pattern") or "").rpartition("/")[2]
        # A search passes over hidden and ignored files unless it names them.
        if glob.startswith(".") or ".env" in glob:
            named = (os.path.join(folder, glob.lstrip("*")) for folder in event.paths or [event.cwd])
            event = event.replace(paths=(*event.paths, *named))
        return event.replace(search=pattern if tool.shows_lines(given) else "")
    if tool.action == "read":
        return event
    parts = [part for part in (given, *field(given, "edits", list)) if isinstance(part, dict)]
    added = "\n".join(field(part, tool.detail, str) for part in parts if tool.detail in part)
    swaps = tuple((field(p, name, str), field(p, tool.detail, str)) for p in parts for name in OLD_TEXT if name in p)
    removed = "\n".join(old for old, _ in swaps)
    return event.replace(edits=tuple(Edit(path, tool.how, added, removed, swaps) for path in event.paths))


def identified(event: Event, given: Json) -> Event:
    """For an agent whose calls have no ids. A result repeats its call's input, so that is what pairs them."""
    return event.replace(call=digest(to_json([event.actor, event.tool, given]))[:16])


def object_in(value: object) -> Json:
    """An object that an agent may have sent as JSON text."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = from_json(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}
