"""Where Copilot CLI keeps its hooks, and the trust without which it skips a project's."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import nosayso
from nosayso.harnesses import notice, settings
from nosayso.harnesses.setup import START_SERVER, Command, Scope, Servers, Setup, home_folder, time_limit
from nosayso.kernel import state
from nosayso.kernel.project import Project

EVENTS = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "preToolUse": "call",
    "postToolUse": "result",
    "postToolUseFailure": "result",
    "agentStop": "stop",
    "subagentStop": "stop",
    "preCompact": "compact",
    "sessionEnd": "end",
}
CANNOT_START = "nosayso ? unchecked: it cannot start. Run: nosayso doctor"


def _content(command: Command) -> str:
    hooks = {}
    for name, kind in EVENTS.items():
        # Copilot shows nothing of a hook's standard error.
        otherwise = json.dumps(notice("copilot", CANNOT_START)) if name in ("sessionStart", "agentStop") else ""
        run = {"bash": command.unfailing(False, otherwise), "powershell": command.unfailing(True, otherwise)}
        hooks[name] = [{"type": "command", **run, "timeoutSec": time_limit(kind)}]
    return json.dumps({"version": 1, "hooks": hooks}, indent=2, ensure_ascii=False) + "\n"


def _obstacles(project: Project, _file: Path, scope: Scope) -> Iterator[str]:
    top, own = Path(project.top or project.root), SETUP.folder()
    in_project = [top / ".github" / "copilot" / name for name in ("settings.local.json", "settings.json")]
    disabled, source = settings.deciding("disableAllHooks", *in_project, own / "settings.json", own / "config.json")
    if disabled:
        yield f"`disableAllHooks` is set in {source}. Take it out."
    if settings.deciding("sandbox.enabled", *in_project, own / "settings.json")[0]:
        yield from _shut_out(project, own / "settings.json")
    if scope == "user":
        return
    if top != Path(project.root):
        yield f"Copilot reads a project's hooks only in {top}. Run `nosayso init --agent copilot --user`."
    if not any(
        settings.is_within(top, str(folder)) for folder in settings.items(own / "config.json", "trustedFolders")
    ):
        yield "Copilot does not trust this folder yet. Start `copilot` here and have it remember the folder."


def needs(project: Project) -> dict[str, list[str]]:
    """Copilot runs hooks inside its sandbox. The launcher and the trust in checks stay out of the agent's hands."""
    code = (sys.base_prefix, sys.prefix, os.path.dirname(nosayso.__path__[0]))
    return {"readonlyPaths": list(dict.fromkeys((*code, state.folder()))), "readwritePaths": [project.state()]}


def _shut_out(project: Project, file: Path) -> Iterator[str]:
    for key, paths in needs(project).items():
        name = f"sandbox.userPolicy.filesystem.{key}"
        granted = [os.path.expanduser(str(path)) for path in settings.items(file, name)]
        if missing := [path for path in paths if not any(settings.is_within(path, top) for top in granted)]:
            yield f"Copilot's sandbox shuts the hooks out. In {file}, add to `{name}`: {', '.join(missing)}"


SETUP: Setup = Setup(
    title="Copilot CLI",
    program="copilot",
    folder=home_folder("COPILOT_HOME", ".copilot"),
    files={
        "local": ".github/hooks/nosayso.local.json",
        "shared": ".github/hooks/nosayso.json",
        "user": "hooks/nosayso.json",
    },
    probe=lambda session, cwd: {"sessionId": session, "cwd": cwd, "toolName": "probe", "toolArgs": {}},
    content=_content,
    milestones=("source", "stopReason"),
    obstacles=_obstacles,
    servers=Servers(
        ".github/mcp.json",
        lambda: SETUP.folder() / "mcp-config.json",
        {"type": "local", **START_SERVER, "tools": ["*"], "timeout": 1000 * time_limit("stop")},
    ),
)
