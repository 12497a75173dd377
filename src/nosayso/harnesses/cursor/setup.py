"""Where Cursor keeps its hooks."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from nosayso.harnesses.cursor import ASIDES, KINDS
from nosayso.harnesses.setup import START_SERVER, Command, Servers, Setup, dialect_probe, time_limit
from nosayso.kernel.lean import Json


def _entries(command: Command) -> dict[str, Json]:
    run = {"command": command.unfailing()}
    entries: dict[str, Json] = {name: {**run, "timeout": time_limit(KINDS.get(name, ""))} for name in (*KINDS, *ASIDES)}
    entries["stop"]["loop_limit"] = None  # Cursor would count to five over the whole conversation. We count by turn.
    return entries


SETUP: Setup = Setup(
    title="Cursor",
    program="cursor-agent",
    folder=lambda: Path.home() / ".cursor",
    files={"local": ".cursor/hooks.json", "shared": ".cursor/hooks.json", "user": "hooks.json"},
    probe=partial(dialect_probe, event="preToolUse"),
    entries=_entries,
    required={"version": 1},
    servers=Servers(".cursor/mcp.json", lambda: SETUP.folder() / "mcp.json", {"type": "stdio", **START_SERVER}),
)
