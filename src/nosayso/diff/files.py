"""What kind of file a path is, and its text."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from nosayso.checks.nearest import is_test
from nosayso.kernel import packs
from nosayso.kernel.encodings import as_text
from nosayso.kernel.lean import Json

LARGEST = 1 << 20
LONGEST_LINES = 400
"""A file whose lines are longer than this on average is minified."""


@cache
def pack() -> Json:
    return packs.load("syntax/files")


@cache
def _paths(kind: str) -> re.Pattern[str]:
    return re.compile("|".join(pack()["paths"][kind]))


@lru_cache(1 << 16)  # A tree and its base have most paths in common.
def is_a(kind: str, path: str) -> bool:
    """The kinds are those of `[paths]` in the pack."""
    return bool(_paths(kind).search(f"/{path}"))


def role(path: str) -> str:
    if is_test(path) or is_a("tests", path):
        return "tests"
    return "example" if is_a("example", path) else "source"


def text_of(data: bytes | None) -> str | None:
    """Empty for a file that does not exist, and None for one that is not text worth reading."""
    text, fault = decode(data or b"")
    return None if fault else text


def decode(data: bytes) -> tuple[str, str]:
    """The text, or else why there is none."""
    if len(data) > LARGEST:
        return "", "too large"
    text = as_text(data)
    if "\0" in text:
        return "", "binary"
    if len(text) > 5000 + LONGEST_LINES * text.count("\n"):
        return "", "minified"
    return text, ""


def is_generated(text: str) -> bool:
    return bool(re.search(pack()["generated"], text[:600]))
