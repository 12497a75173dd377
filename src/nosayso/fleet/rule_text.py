"""Moves a rule from one file to another as its author wrote it, comments and all."""

from __future__ import annotations

import tomllib
from collections.abc import Collection, Mapping

import tomlkit

from nosayso.kernel.lean import Json


def rules_in(files: Mapping[str, bytes], folder: str = "rules/") -> dict[str, tuple[str, Json]]:
    """Each rule's file and table, by name. The files must be ones that a policy was read from."""
    found: dict[str, tuple[str, Json]] = {}
    for path in (path for path in files if path.startswith(folder) and path.lower().endswith(".toml")):
        content = tomllib.loads(files[path].decode("utf-8-sig"))
        found |= {name: (path, table) for name, table in content.get(_key(content), {}).items()}
    return found


def without(data: bytes, names: Collection[str]) -> bytes | None:
    """None if no rule is left."""
    document = tomlkit.parse(data.decode("utf-8-sig"))
    for name in names:
        document.get(_key(document), {}).pop(name, None)
    return tomlkit.dumps(document).encode() if document.get(_key(document)) else None


def _key(content: Mapping[str, object]) -> str:
    return next((key for key in content if key.lower() == "rules"), "rules")
