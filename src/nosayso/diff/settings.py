"""A configuration file of any format, as a set of `key=value` settings."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from ast_grep_py import SgNode, SgRoot

from nosayso.kernel import packs
from nosayso.kernel.lean import Json

Rows = Iterator[tuple[tuple[str, ...], str]]


@cache
def pack() -> Json:
    return packs.load("syntax/settings")


def of(path: str, text: str) -> set[str] | None:
    """None for a file that is not configuration, or that does not parse."""
    name = path.rpartition("/")[2]
    form, tool = next(((form, tool) for regex, form, tool in pack()["files"] if re.fullmatch(regex, name)), ("", ""))
    try:
        rows = list(_FORMATS[form](text) if text else ()) if form else None
    except (ValueError, SyntaxError, RecursionError):
        return None
    return None if rows is None else {each for keys, value in rows for each in _spelled((tool, *keys), value)}


def flags(line: str) -> list[str]:
    """Each option of a command line, with the words that follow it."""
    return re.split(r"\s+(?=-)", line.strip())


def _spelled(keys: tuple[str, ...], value: str) -> list[str]:
    key = ".".join(filter(None, keys)).lower()
    for regex, usual in pack()["aliases"]:
        key = re.sub(regex, usual, key)
    return [f"{key}={item.lower()}" for item in (flags(value) if key.endswith("addopts") else [value])]


def _data(value: Any, keys: tuple[str, ...] = ()) -> Rows:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else (("", item) for item in value):
            yield from _data(inner, (*keys, key))
    else:
        yield keys, str(value)


def _toml(text: str) -> Rows:
    import tomllib

    return _data(tomllib.loads(text))


def _ini(text: str) -> Rows:
    import configparser

    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError from error
    for section in parser.sections():
        for key, value in parser.items(section):
            yield from (((section, key), item.strip()) for item in re.split("[,\n]", value) if item.strip())


def _object(text: str) -> Rows:
    """JSON with or without comments, and the literal objects of a JavaScript file."""
    root = SgRoot(f"x = {text}" if re.match(r"(?:\s|//.*|/\*[\s\S]*?\*/)*+\{", text) else text, "typescript").root()
    if root.find(kind="ERROR"):
        raise ValueError
    for node in root.find_all(any=[{"kind": kind} for kind in ("string", "number", "true", "false", "regex")]):
        pairs = [outer for outer in node.ancestors() if outer.kind() == "pair"]
        if pairs and pairs[0].field("key") != node:
            yield tuple(_bare(pair.field("key")) for pair in reversed(pairs)), _bare(node)


def _yaml(text: str) -> Rows:
    pairs = ("block_mapping_pair", "flow_pair")
    scalars = ("plain_scalar", "single_quote_scalar", "double_quote_scalar")
    for node in SgRoot(text, "yaml").root().find_all(any=[{"kind": kind} for kind in scalars]):
        keys = [outer.field("key") for outer in node.ancestors() if outer.kind() in pairs]
        if keys and keys[0] != node.parent():
            yield tuple(map(_bare, reversed(keys))), _bare(node)


def _xml(text: str) -> Rows:
    from xml.etree import ElementTree

    waiting: list[tuple[tuple[str, ...], ElementTree.Element]] = [((), ElementTree.fromstring(text))]
    for keys, element in waiting:
        yield from ((keys, item.strip()) for item in (element.text or "").split(";") if item.strip())
        yield from (((*keys, name), value) for name, value in element.items())
        waiting += [((*keys, child.tag.rpartition("}")[2]), child) for child in element]


def _lines(text: str) -> Rows:
    return (((), line.strip()) for line in text.splitlines() if line.strip() and not line.startswith("#"))


def _bare(node: SgNode | None) -> str:
    return node.text().strip("\"'") if node else ""


_FORMATS: dict[str, Callable[[str], Rows]] = {
    "toml": _toml,
    "ini": _ini,
    "object": _object,
    "yaml": _yaml,
    "xml": _xml,
    "lines": _lines,
}
