"""Whether Claude Code runs its commands in its sandbox. Hooks run outside it, and are offered no way in."""

from __future__ import annotations

import json
import os
import sys
from glob import escape, glob

import psutil

from nosayso.harnesses import rows
from nosayso.kernel import project, state
from nosayso.kernel.check import Sandbox
from nosayso.kernel.errors import Problem
from nosayso.kernel.event import Event

MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


def find(event: Event, started_in: str) -> Sandbox | None:
    return Sandbox("Claude Code's sandbox") if _was_told(event.transcript) or _is_set(started_in) else None


def _was_told(transcript: str) -> bool:
    """The model is told of the sandbox, whatever switched it on. An empty notice says that it has been lifted."""
    at, row = rows.last(transcript, '"type":"sandbox_instructions"')
    notice = row.get("attachment")
    return at >= 0 and not (isinstance(notice, dict) and notice.get("content") == "")


def _is_set(started_in: str) -> bool:
    """For sessions that keep no transcript, and versions that leave the notice out of it."""
    arguments = _arguments()
    managed = MANAGED.get(sys.platform, "/etc/claude-code")
    user = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    strongest_first = [
        *sorted(glob(os.path.join(escape(managed), "managed-settings.d", "*.json")), reverse=True),
        os.path.join(managed, "managed-settings.json"),
        *(arguments[at + 1] for at, argument in enumerate(arguments[:-1]) if argument == "--settings"),
        os.path.join(started_in, ".claude", "settings.local.json"),
        os.path.join(project.find(started_in).top or started_in, ".claude", "settings.local.json"),
        os.path.join(started_in, ".claude", "settings.json"),
        os.path.join(user, "settings.json"),
    ]
    said = [choice for source in strongest_first if (choice := _choice(source, started_in)) is not None]
    return any(said if "--setting-sources" in arguments else said[:1])


def _arguments() -> list[str]:
    try:
        words = psutil.Process(int(os.environ["CLAUDE_PID"])).cmdline()
    except (KeyError, ValueError, psutil.Error):
        return []
    return [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]


def _choice(source: str, folder: str) -> bool | None:
    """What a settings file, or JSON given in its place, says. One that cannot be read counts as a yes."""
    data = os.fsencode(source)
    try:
        if not source.lstrip().startswith("{"):
            data = state.read(os.path.join(folder, source)) or b"{}"
        enabled = json.loads(data).get("sandbox", {}).get("enabled")
    except (OSError, Problem):
        return True
    except (ValueError, AttributeError):
        return b"sandbox" in data or None
    return None if enabled is None else enabled is not False
