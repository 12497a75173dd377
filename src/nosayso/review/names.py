"""Whether two names mean one model. In doubt they do: that costs only the turn of another judge."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from nosayso.kernel import packs
from nosayso.kernel.lean import Json


class Name(NamedTuple):
    words: frozenset[str]
    version: tuple[int, ...]
    size: str


def is_same(one: str, other: str) -> bool:
    """A name with no version, such as `opus`, is any model that has its words."""
    a, b = _read(one), _read(other)
    if not (a.words and b.words):
        return bool(one) and one.lower() == other.lower()
    if a.size and b.size and a.size != b.size:
        return False
    if a.version and b.version:
        return (a.words, a.version) == (b.words, b.version)
    return (not a.version and a.words <= b.words) or (not b.version and b.words <= a.words)


def is_known(name: str) -> bool:
    """False for a gateway's own name, such as `judge`."""
    return not _read(name).words.isdisjoint(_table()["families"])


def _read(name: str) -> Name:
    table = _table()
    bare = name.strip().lower()[-200:]
    for pattern in table["around"]:
        bare = re.sub(pattern, "", bare)
    parts = re.findall(r"(?<![\d.])\d\.\d[bm]\b|\d+[bm]\b|\d+|[a-z]+", table["short"].get(bare, bare))
    size = next((part for part in parts if part[0].isdigit() and not part.isdigit()), "")
    words = {part for part in parts if part.isalpha() and part not in table["serving"]}
    version = [int(part) for part in parts if part.isdigit()]
    while len(version) > 1 and not version[-1]:
        version.pop()
    return Name(frozenset(words | {table["of"][word] for word in words & table["of"].keys()}), tuple(version), size)


@cache
def _table() -> Json:
    table: Json = packs.load("review")["names"]
    return table
