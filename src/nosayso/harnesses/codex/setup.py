"""Where Codex keeps its hooks, and the trust without which it skips them in silence."""

from __future__ import annotations

from nosayso.harnesses.dialect import KINDS
from nosayso.harnesses.setup import Command, Setup, dialect_probe, home_folder, time_limit
from nosayso.kernel.lean import Json


def _entries(command: Command) -> dict[str, Json]:
    run = {"type": "command", "command": command.posix, "commandWindows": command.powershell}
    events = {name: kind for name, kind in KINDS.items() if name != "PostToolUseFailure"}
    return {name: {"hooks": [{**run, "timeout": time_limit(kind)}]} for name, kind in events.items()}


SETUP = Setup(
    title="Codex",
    program="codex",
    folder=home_folder("CODEX_HOME", ".codex"),
    files={"local": ".codex/hooks.json", "shared": ".codex/hooks.json", "user": "hooks.json"},
    probe=dialect_probe,
    entries=_entries,
    milestones=("SessionStart", "Stop"),
)
