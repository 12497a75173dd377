"""Reads a tool's report as its table in the pack describes it."""

from __future__ import annotations

import json
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from string import Formatter
from typing import Any

from nosayso.kernel.lean import Json

_DOCUMENT = re.compile(r"^[\[{]", re.M)


def rows(tool: Json, text: str) -> Iterator[dict[str, str]]:
    """Each finding, with the tool's `fields` filled in."""
    if "lines" in tool:
        yield from (tool.get("fields", {}) | found.groupdict("") for found in re.finditer(tool["lines"], text, re.M))
        return
    paths = [path.split(".") for path in tool["each"]]
    scopes = (scope for document in _documents(text) for path in paths for scope in _walk(document, path, []))
    fields = {name: list(Formatter().parse(template)) for name, template in tool["fields"].items()}
    for scope in scopes:
        yield {
            name: "".join(plain + (_value(scope, field) if field else "") for plain, field, *_ in parts)
            for name, parts in fields.items()
        }


def _documents(text: str) -> Iterator[Any]:
    """One, or one after another, with any other lines between."""
    decoder, at = json.JSONDecoder(), 0
    while start := _DOCUMENT.search(text, at):
        try:
            document, at = decoder.raw_decode(text, start.start())
            yield document
        except ValueError:
            at = start.end()


def _walk(value: Any, path: Sequence[str], outer: list[Json]) -> Iterator[Mapping[str, Any]]:
    """`*` is each item of a list or a table, whose name is then `key`. An item also sees the tables around it."""
    scopes = [value, *outer] if isinstance(value, dict) else outer
    if not path or not path[0]:
        yield from [ChainMap(*scopes) if outer else value] if isinstance(value, dict) else ()
    elif path[0] != "*":
        yield from _walk(value.get(path[0]), path[1:], scopes) if isinstance(value, dict) else ()
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _walk(item, path[1:], [{"key": key}, *scopes])
    elif isinstance(value, list):
        for item in value:
            yield from _walk(item, path[1:], scopes)


def _value(scope: Any, field: str) -> str:
    """Empty for what is absent or false."""
    try:
        for key in field.split("."):
            scope = scope[int(key) if isinstance(scope, list) else key]
    except (LookupError, TypeError, ValueError):
        return ""
    return str(scope or "")
