"""Codex writes each turn's permission profile to the transcript, and `codex sandbox` runs a command under one."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from nosayso.harnesses import rows
from nosayso.kernel import project
from nosayso.kernel.check import Sandbox
from nosayso.kernel.event import Event
from nosayso.kernel.lean import Json

CLOSED = Sandbox("Codex's sandbox")
UNCONFINED = ("disabled", "external")
"""An external sandbox is around Codex itself, and so around its hooks."""
ENTER = os.path.join(os.path.dirname(__file__), "enter.py")
PROBE_SECONDS = 5


def find(event: Event, started_in: str) -> Sandbox | None:
    try:
        turn = rows.last(event.transcript, '"type":"turn_context"')[1]["payload"]
        if "permission_profile" not in turn:  # Older versions.
            return None if turn["sandbox_policy"]["type"] == "danger-full-access" else CLOSED
        profile, root = turn["permission_profile"], project.find(started_in).root
        if profile["type"] in UNCONFINED:
            return None
        # `network` lists the domains of a proxy that the profile does not describe.
        if sys.platform == "win32" or turn.get("network") or not can_check(profile, root):
            return CLOSED
        return _tried(profile, root)
    except (KeyError, TypeError, OSError, psutil.Error, subprocess.SubprocessError):
        return CLOSED


def can_check(profile: Json, root: str) -> bool:
    """Checks write in the project and in the temporary folder. The profile is never widened to let them."""
    if profile["file_system"]["type"] == "unrestricted":
        return True
    temp = os.environ.get("TMPDIR")
    specials = {"root": "/", "slash_tmp": "/tmp", "tmpdir": temp, "minimal": None}
    access = {}
    for entry in profile["file_system"]["entries"]:
        place = entry["path"]
        if place["type"] == "special" and place["value"]["kind"] in specials:
            path = specials[place["value"]["kind"]]
        elif place["type"] == "path":
            path = place["path"]
        else:
            return False  # A pattern, which cannot be carried over to a scratch copy.
        if path:
            access[Path(path).resolve()] = entry["access"]
    folders = (Path(root), Path(tempfile.gettempdir()).resolve())
    return all(next((access[up] for up in (f, *f.parents) if up in access), "") == "write" for f in folders)


def _tried(profile: Json, root: str) -> Sandbox:
    """The program is the one that started this hook: the agent may be able to put another on the PATH."""
    programs = (parent.exe() for parent in psutil.Process().parents())
    codex = next((program for program in programs if os.path.basename(program).startswith("codex")), "")
    if not codex:
        return CLOSED
    way = {"codex": codex, "profile": profile, "path": os.environ.get("PATH", os.defpath), "inherited": [*os.environ]}
    enter = (sys.executable, "-I", "-S", ENTER, json.dumps(way))
    trial = [*enter, "/bin/sh", "-c", ":"]
    subprocess.run(trial, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=PROBE_SECONDS, check=True)
    return CLOSED.replace(enter=enter)
