"""Some commands are the person's alone."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import PurePath

import psutil

from nosayso.cli.terminal import is_terminal
from nosayso.harnesses import setup
from nosayso.kernel.errors import Problem

MARKERS = ("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI", "COPILOT_CLI", "OPENCODE", "CURSOR_AGENT")
"""What agents set for their commands, whose parents a sandbox may hide."""


def require_person(doing: str) -> None:
    if not is_terminal(sys.stdin):
        raise Problem(f"{doing} is the person's to do, so it needs a terminal. Have them run this in one.")
    if sign := _agent_above() or next(filter(os.environ.get, MARKERS), ""):
        raise Problem(f"{doing} is the person's to do, and this runs under an agent ({sign}). Use another terminal.")


def _agent_above() -> str:
    programs = {agent.program for agent in setup.agents().values()}
    for parent in psutil.Process().parents():
        with suppress(psutil.Error):
            first, *rest = parent.cmdline() or [""]
            script = [word for word in rest if not word.startswith("-")][:1] if "node" in PurePath(first).stem else []
            if found := programs & {PurePath(word).stem for word in (parent.name(), first, *script)}:
                return found.pop()
    return ""
