"""Gemini CLI has two sandboxes. One is around the whole program, hooks included. The other is around each tool."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from nosayso.harnesses import settings
from nosayso.kernel.check import Sandbox

SYSTEM = {"darwin": "/Library/Application Support/GeminiCli", "win32": r"C:\ProgramData\gemini-cli"}


def folder() -> Path:
    return Path(os.path.abspath(os.environ.get("GEMINI_CLI_HOME") or Path.home()), ".gemini")


def sources(started_in: str) -> list[Path]:
    """The settings files, strongest first."""
    usual = Path(SYSTEM.get(sys.platform, "/etc/gemini-cli"), "settings.json")
    system = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or usual)
    defaults = Path(os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.with_name("system-defaults.json"))
    return [system, Path(started_in, ".gemini", "settings.json"), folder() / "settings.json", defaults]


def find(started_in: str) -> Sandbox | None:
    """Any file that asks for a sandbox counts, since the stronger one may be in a folder that is not trusted."""

    def is_set(key: str) -> bool:
        values = (settings.read(file, key) for file in sources(started_in))
        return any(value.get("enabled") if isinstance(value, dict) else value for value in values)

    variable = os.environ.get("GEMINI_SANDBOX", "").strip().lower() not in ("", "0", "false")
    outside = not os.environ.get("SANDBOX") and (variable or is_set("tools.sandbox") or _has_flag())
    return Sandbox("Gemini CLI's sandbox") if outside or is_set("security.toolSandboxing") else None


def _has_flag() -> bool:
    import psutil

    try:
        lines = (parent.cmdline() for parent in psutil.Process().parents())
        words = next((line for line in lines if any("gemini" in word for word in line[:3]) and "-c" not in line), [])
    except psutil.Error:
        return False
    return not {"-s", "--sandbox", "--sandbox=true"}.isdisjoint(words)
