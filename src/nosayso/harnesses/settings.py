"""Reads an agent's own settings. What cannot be read says nothing: the agent itself will complain of it."""

from __future__ import annotations

import json
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from nosayso.kernel import jsonc, packs, state
from nosayso.kernel.errors import Problem

_plain_json = lru_cache(32)(jsonc.as_json)


def read(file: str | Path, key: str = "") -> Any:
    """The value under a dotted key of a TOML file, or of a JSON file that may have comments. None if there is none."""
    value: Any
    try:
        if os.fspath(file).endswith(".toml"):
            value = packs.parse(os.fspath(file))
        else:
            value = json.loads(_plain_json((state.read(os.fspath(file)) or b"").decode("utf-8-sig")))
    except (OSError, ValueError, RecursionError, Problem):
        return None
    for name in filter(None, key.split(".")):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def items(file: str | Path, key: str) -> list[Any]:
    return value if isinstance(value := read(file, key), list) else []


def deciding(key: str, *strongest_first: Path) -> tuple[Any, Path | None]:
    """The value in the first file that sets it, and that file."""
    return next(((value, file) for file in strongest_first if (value := read(file, key)) is not None), (None, None))


def is_within(path: str | Path, folder: str | Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
