"""Where Gemini CLI keeps its hooks, and what switches them off."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from nosayso.harnesses import settings
from nosayso.harnesses.gemini import KINDS
from nosayso.harnesses.gemini.confinement import folder, sources
from nosayso.harnesses.setup import START_SERVER, Command, Scope, Servers, Setup, dialect_probe, time_limit
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project

NAME = "nosayso"


def _entries(command: Command) -> dict[str, Json]:
    run = {"name": NAME, "type": "command", "command": command.unfailing()}
    return {name: {"hooks": [{**run, "timeout": 1000 * time_limit(kind)}]} for name, kind in KINDS.items()}


def _obstacles(project: Project, _file: Path, _scope: Scope) -> Iterator[str]:
    files = sources(project.root)
    enabled, source = settings.deciding("hooksConfig.enabled", *files)
    if enabled is False:
        yield f"`hooksConfig.enabled` is false in {source}. Take it out."
    for file in files:
        if NAME in settings.items(file, "hooksConfig.disabled"):
            yield f"`hooksConfig.disabled` lists {NAME} in {file}. Take it out."
    if not _is_trusted(project.root, [file for file in files if file != files[1]]):
        yield "Gemini CLI does not trust this folder yet. Start `gemini` here and answer its question."


def _is_trusted(root: str, files: list[Path]) -> bool:
    """The rule with the longest path decides."""
    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    if settings.deciding("security.folderTrust.enabled", *files)[0] is False:
        return True
    rules = settings.read(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or folder() / "trustedFolders.json")
    for path in sorted(rules if isinstance(rules, dict) else (), key=len, reverse=True):
        if settings.is_within(root, os.path.dirname(path) if rules[path] == "TRUST_PARENT" else path):
            return rules[path] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


SETUP = Setup(
    title="Gemini CLI",
    program="gemini",
    folder=folder,
    files={"local": ".gemini/settings.json", "shared": ".gemini/settings.json", "user": "settings.json"},
    probe=partial(dialect_probe, event="BeforeTool"),
    entries=_entries,
    comments=True,
    milestones=("SessionStart", "AfterAgent"),
    obstacles=_obstacles,
    servers=Servers(
        ".gemini/settings.json",
        lambda: folder() / "settings.json",
        START_SERVER | {"timeout": 1000 * time_limit("stop")},
        comments=True,
    ),
)
