"""`installed.toml`: where each installed skill came from, and a seal that tells whether it has been edited since."""

from __future__ import annotations

import json
from typing import NamedTuple

from nosayso.kernel import state
from nosayso.kernel.table import Table

BUNDLED = "the bundle"
_HEADING = "# Written by `nosayso skill`. Commit it with the skills."


class Origin(NamedTuple):
    source: str = ""
    commit: str = ""
    folder: str = ""
    seal: str = ""

    def __str__(self) -> str:
        return f"{self.source}@{self.commit[:10]}" if self.commit else self.source


def read(file: str) -> tuple[dict[str, Origin], bool]:
    """The origins, and whether the agents get only the engine."""
    document = Table.of(file)
    top = document.read_file({"engine_only": False, "skills": {}})
    tables = document.tables("skills", top["skills"])
    return {name: Origin(**table.read(Origin()._asdict(), ["source"])) for name, table in tables}, top["engine_only"]


def dump(origins: dict[str, Origin], engine_only: bool) -> str | None:
    if not (origins or engine_only):
        return None
    lines = [_HEADING, f"version = {state.FORMAT}", *["engine_only = true"] * engine_only]
    for name, origin in sorted(origins.items()):
        lines += ["", f"[skills.{name if name.isascii() else _quoted(name)}]"]
        lines += [f"{key} = {_quoted(value)}" for key, value in origin._asdict().items() if value]
    return "\n".join([*lines, ""])


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
