"""Where Copilot CLI keeps its hooks, and the trust without which it skips a project's."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from nosayso.harnesses import settings
from nosayso.harnesses.setup import Command, Scope, Setup, home_folder, time_limit
from nosayso.kernel.project import Project

EVENTS = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "preToolUse": "call",
    "postToolUse": "result",
    "postToolUseFailure": "result",
    "agentStop": "stop",
    "subagentStop": "stop",
}


def _content(command: Command) -> str:
    run = {"type": "command", "bash": command.unfailing(windows=False), "powershell": command.unfailing(windows=True)}
    hooks = {name: [{**run, "timeoutSec": time_limit(kind)}] for name, kind in EVENTS.items()}
    return json.dumps({"version": 1, "hooks": hooks}, indent=2, ensure_ascii=False) + "\n"


def _obstacles(project: Project, _file: Path, scope: Scope) -> Iterator[str]:
    top, own = Path(project.top or project.root), SETUP.folder()
    in_project = [top / ".github" / "copilot" / name for name in ("settings.local.json", "settings.json")]
    disabled, source = settings.deciding("disableAllHooks", *in_project, own / "settings.json", own / "config.json")
    if disabled:
        yield f"`disableAllHooks` is set in {source}. Take it out."
    if scope == "user":
        return
    if top != Path(project.root):
        yield f"Copilot reads a project's hooks only in {top}. Run `nosayso init --agent copilot --user`."
    trusted = settings.read(own / "config.json", "trustedFolders")
    if not (isinstance(trusted, list) and any(settings.is_within(top, str(folder)) for folder in trusted)):
        yield "Copilot does not trust this folder yet. Start `copilot` here and have it remember the folder."


SETUP = Setup(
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
)
