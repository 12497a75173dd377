"""Finds the over-broad permissions that `packs/permissions.toml` describes in each agent's own settings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nosayso.harnesses import settings, setup
from nosayso.kernel import packs
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project


@dataclass(frozen=True)
class Permission:
    agent: str
    path: Path
    setting: str
    means: str

    def fields(self) -> Json:
        return vars(self) | {"path": str(self.path)}


def over_broad(project: Project) -> list[Permission]:
    pack, found = packs.parse(packs.path("permissions")), []
    for agent, known in setup.agents().items():
        table = pack["agents"].get(agent, {"files": [], "match": {}})
        patterns = {kind: "|".join(match).replace("{any}", pack["any"]) for kind, match in table["match"].items()}
        for file in _files(table["files"], known.folder(), Path(project.root)):
            for line in _lines(settings.read(file)):
                kinds = (kind for kind, pattern in patterns.items() if re.fullmatch(pattern, line))
                found += [Permission(agent, file, line, pack["means"][kind]) for kind in kinds]
    return list(dict.fromkeys(found))


def _files(patterns: list[str], own: Path, root: Path) -> Iterator[Path]:
    for pattern in patterns:
        yield from sorted(own.glob(pattern[2:]) if pattern.startswith("~/") else root.glob(pattern))


def _lines(value: object, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _lines(inner, f"{key}.{name}" if key else name)
    else:
        yield from (f"{key}={_text(item)}" for item in (value if isinstance(value, list) else [value]))


def _text(value: object) -> str:
    if isinstance(value, dict):
        return "{" + "".join(f"{name}={_text(inner)} " for name, inner in sorted(value.items())) + "}"
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return "~" if str(value).rstrip("/\\") == str(Path.home()) else str(value)
