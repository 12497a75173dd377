"""Patterns as in .gitignore, compiled once into plain data so that matching needs no library."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    Globs = Sequence[tuple[str, bool]]


def compile_globs(patterns: Iterable[str]) -> Globs:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    pairs = [GitIgnoreBasicPattern.pattern_to_regex(pattern) for pattern in patterns]
    return [(str(regex), bool(include)) for regex, include in pairs if regex]


def in_globs(path: str, globs: Globs) -> bool:
    """The last pattern that matches decides."""
    import re

    return next((include for regex, include in reversed(globs) if re.search(regex, path)), False)
