"""Where Codex keeps its hooks, and the trust without which it skips them in silence."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from nosayso.harnesses import settings
from nosayso.harnesses.dialect import KINDS
from nosayso.harnesses.setup import (
    OURS,
    PLUGIN,
    START_SERVER,
    Command,
    Scope,
    Servers,
    Setup,
    dialect_probe,
    home_folder,
    time_limit,
)
from nosayso.kernel import packs, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import worktrees
from nosayso.kernel.lean import Json, digest
from nosayso.kernel.project import Project

_UNAPPROVED = "Codex skips hooks until you approve them. Start `codex` here and trust them when it asks, or in /hooks."
_FORWARDED = ["XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "NOSAYSO_STATE", "CODEX_HOME", "VIRTUAL_ENV"]
"""Codex gives a server little more than HOME and PATH."""


def _entries(command: Command) -> dict[str, Json]:
    run = {"type": "command", "command": command.posix, "commandWindows": command.powershell}
    events = {name: kind for name, kind in KINDS.items() if name != "PostToolUseFailure"}
    return {name: {"hooks": [{**run, "timeout": time_limit(kind)}]} for name, kind in events.items()}


def _plugin(_project: Project) -> Path | None:
    file = SETUP.folder() / "config.toml"
    return file if settings.read(file, f"plugins.{PLUGIN}.enabled") else None


def _obstacles(project: Project, file: Path, scope: Scope) -> Iterator[str]:
    config_file, root = SETUP.folder() / "config.toml", Path(project.root)
    config = packs.parse(str(config_file))
    trusted = _is_trusted(project, config)
    for source in (root / ".codex" / "config.toml", config_file) if trusted else (config_file,):
        features = _table(packs.parse(str(source)), "features")
        if (enabled := features.get("hooks", features.get("codex_hooks"))) is not None:
            yield from () if enabled else [f"Hooks are switched off under [features] in {source}. Take that line out."]
            break
    states = _table(_table(config, "hooks"), "state")
    if scope == "plugin":  # Its hooks are kept under the plugin's name, where others have their file's.
        yield from () if any(key.startswith(f"{PLUGIN}:") for key in states) else [_UNAPPROVED]
        return
    if scope != "user":
        # In a linked worktree Codex reads the main checkout's file, and only if the worktree has a .codex folder too.
        file = worktrees(project)[0] / SETUP.files[scope]
        if not (root / ".codex").is_dir():
            yield "Codex runs no hooks in a worktree that has no .codex folder. Run `nosayso init` here."
        if not trusted:
            yield "Codex does not trust this folder yet. Start `codex` here and answer its question."
    data = state.read(str(file)) or b""
    if not OURS.search(data.decode(errors="replace")):
        yield f"In a linked worktree Codex reads only {file}. Bring the hooks there."
    elif data.startswith(b"\xef\xbb\xbf"):
        yield f"Codex cannot read {file}, which starts with a byte-order mark. Save it as plain UTF-8."
    else:
        yield from _unapproved(file, data, states)


def _table(document: Json, key: str) -> Json:
    value = document.get(key)
    return value if isinstance(value, dict) else {}


def _same(path: str | Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def _is_trusted(project: Project, config: Json) -> bool:
    """Trust in the repository counts. Trust in a folder above it does not."""
    projects = _table(config, "projects")
    levels = {_same(path): _table(projects, path).get("trust_level") for path in projects}
    top = project.replace(root=project.top or project.root)
    given = (levels.get(_same(folder)) for folder in (project.root, top.root, worktrees(top)[0]))
    return next(filter(None, given), None) == "trusted"


def _unapproved(file: Path, data: bytes, states: Json) -> Iterator[str]:
    """Codex keeps a hash for each hook, under the file, the event and the hook's place in it."""
    keys = {key: key.rsplit(":", 3) for key in states}
    here = {tuple(place): _table(states, key) for key, (path, *place) in keys.items() if _same(path) == _same(file)}
    try:
        ours = [(here.get(place, {}), seal) for place, seal in _seals(data)]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Problem(f"{file} is not a hooks file that Codex can read: {error}.") from error
    if any(kept.get("enabled") is False for kept, _ in ours):
        yield "Some of the hooks are switched off in Codex. Switch them on under /hooks."
    # How the hash is made on Windows is not known, so there any hash will do.
    if not all(kept.get("trusted_hash") == seal or (kept and sys.platform == "win32") for kept, seal in ours):
        yield _UNAPPROVED


def _seals(data: bytes) -> Iterator[tuple[tuple[str, ...], str]]:
    for name, groups in json.loads(data.decode(errors="replace"))["hooks"].items():
        event = re.sub(r"\B(?=[A-Z])", "_", name).lower()
        for index, group in enumerate(groups if name in KINDS else ()):
            if OURS.search(json.dumps(group)):
                hook = group["hooks"][0]
                handler = {key: hook.get(key) for key in ("type", "command", "timeout")} | {"async": False}
                identity = {"event_name": event, "hooks": [handler]}
                text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
                yield (event, str(index), "0"), f"sha256:{digest(text)}"


SETUP: Setup = Setup(
    title="Codex",
    program="codex",
    folder=home_folder("CODEX_HOME", ".codex"),
    files={"local": ".codex/hooks.json", "shared": ".codex/hooks.json", "user": "hooks.json"},
    probe=dialect_probe,
    entries=_entries,
    main_checkout=True,
    milestones=("SessionStart", "Stop"),
    obstacles=_obstacles,
    plugin=_plugin,
    servers=Servers(
        ".codex/config.toml",
        lambda: SETUP.folder() / "config.toml",
        START_SERVER | {"tool_timeout_sec": time_limit("stop"), "env_vars": _FORWARDED},
        key="mcp_servers",
    ),
)
