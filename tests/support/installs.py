"""Looks at what `init` wrote, and runs it as an agent would."""

import json
import os
import subprocess
import sys

CLAUDE, CODEX = ".claude/settings.local.json", ".codex/hooks.json"
BOTH = ("--agent", "claude", "--agent", "codex")
CONFIG = ".nosayso/config.toml"


def run(repo, *args, status=0, **options):
    done = repo.nosayso(*args, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def faults(repo, **options):
    """All that `doctor` finds, as one text."""
    done = repo.nosayso("doctor", "--json", **options)
    report = json.loads(done.stdout)
    found = "\n".join([*report["faults"], *(fault for hooks in report["hooks"] for fault in hooks["faults"])])
    assert done.returncode == bool(found) == (not report["ok"])
    return found


def contents(*folders):
    """Each folder, link and file, with its mode and its bytes."""
    paths = [path for folder in folders for path in folder.rglob("*")]
    return {p: (p.lstat().st_mode, p.is_file() and p.read_bytes()) for p in paths}


def fire(file, event, folder, env=None):
    """Runs the last hook that the file has for an event."""
    hook = json.loads(file.read_bytes())["hooks"][event][-1]["hooks"][0]
    if "args" in hook:
        argv = [hook["command"], *hook["args"]]
    elif sys.platform == "win32":
        argv = ["powershell", "-NoProfile", "-Command", hook["commandWindows"]]
    else:
        argv = ["/bin/sh", "-c", hook["command"]]
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(folder), "tool_name": "Other"}
    options = {"cwd": folder, "env": env or os.environ, "capture_output": True, "encoding": "utf-8"}
    return subprocess.run(argv, input=json.dumps(payload), **options)
