"""Where Claude Code keeps its hooks, and what switches them off."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from nosayso.harnesses import settings
from nosayso.harnesses.dialect import KINDS
from nosayso.harnesses.setup import (
    PLUGIN,
    SERVER,
    START_SERVER,
    Command,
    Scope,
    Servers,
    Setup,
    dialect_probe,
    home_folder,
    time_limit,
)
from nosayso.kernel.git import worktrees
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project


def _entries(command: Command) -> dict[str, Json]:
    program, *args = command.argv
    run: Json = {"command": command.posix} if command.portable else {"command": program, "args": args}
    # Copilot CLI runs these hooks too, without `args`, and denies the call when that fails. It prefers these two keys.
    run |= {"bash": "exit 0", "powershell": "exit 0"}
    return {name: {"hooks": [{"type": "command", **run, "timeout": time_limit(kind)}]} for name, kind in KINDS.items()}


def _setting(project: Project, key: str) -> tuple[object, Path | None]:
    root, local = Path(project.root), SETUP.files["local"]
    files = (worktrees(project)[0] / local, root / local, root / SETUP.files["shared"])
    return settings.deciding(key, *files, SETUP.folder() / SETUP.files["user"])


def _plugin(project: Project) -> Path | None:
    enabled, file = _setting(project, f"enabledPlugins.{PLUGIN}")
    return file if enabled else None


def _obstacles(project: Project, _file: Path, _scope: Scope) -> Iterator[str]:
    disabled, file = _setting(project, "disableAllHooks")
    if disabled:
        yield f"`disableAllHooks` is set in {file}. Take it out."


def _own_file() -> Path:
    return home_folder("CLAUDE_CONFIG_DIR", "")() / ".claude.json"


def _rejected(project: Project) -> Iterator[str]:
    names, file = _setting(project, "disabledMcpjsonServers")
    if isinstance(names, list) and SERVER in names:
        yield f"`disabledMcpjsonServers` lists {SERVER} in {file}. Take it out."


SETUP = Setup(
    title="Claude Code",
    program="claude",
    folder=home_folder("CLAUDE_CONFIG_DIR", ".claude"),
    files={"local": ".claude/settings.local.json", "shared": ".claude/settings.json", "user": "settings.json"},
    probe=dialect_probe,
    entries=_entries,
    shell=False,
    main_checkout=True,
    milestones=("SessionStart", "Stop"),
    obstacles=_obstacles,
    plugin=_plugin,
    servers=Servers(".mcp.json", _own_file, {"type": "stdio", **START_SERVER}, obstacles=_rejected),
)
