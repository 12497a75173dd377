"""Where OpenCode looks for plugins."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path

from nosayso.harnesses.dialect import KINDS
from nosayso.harnesses.setup import Command, Scope, Servers, Setup, dialect_probe, home_folder, time_limit
from nosayso.kernel.project import Project


def _content(command: Command) -> str:
    hook = {"argv": command.argv, "seconds": {name: time_limit(kind) for name, kind in KINDS.items()}}
    source = Path(__file__).with_name("plugin.js").read_text("utf-8")
    return source.replace("const HOOK = {};", f"const HOOK = {json.dumps(hook, ensure_ascii=False)};")


def _obstacles(_project: Project, _file: Path, _scope: Scope) -> Iterator[str]:
    if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        yield "OPENCODE_PURE is set, so OpenCode loads no plugins. Unset it."


SETUP: Setup = Setup(
    title="OpenCode",
    program="opencode",
    folder=lambda: home_folder("XDG_CONFIG_HOME", ".config")() / "opencode",
    files={
        "local": ".opencode/plugins/nosayso.local.js",
        "shared": ".opencode/plugins/nosayso.js",
        "user": "plugins/nosayso.js",
    },
    probe=dialect_probe,
    content=_content,
    shell=False,
    milestones=("SessionStart", "Stop"),
    obstacles=_obstacles,
    servers=Servers(
        ".opencode/opencode.json",
        lambda: SETUP.folder() / "opencode.json",
        {"type": "local", "command": ["nosayso", "mcp"], "timeout": 1000 * time_limit("stop")},
        key="mcp",
        comments=True,
        required={"$schema": "https://opencode.ai/config.json"},  # Or OpenCode would write it in by itself.
    ),
)
