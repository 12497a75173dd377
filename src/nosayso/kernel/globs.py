"""Patterns as in .gitignore, compiled once into plain data so that matching needs no library."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    Globs = Sequence[tuple[str, bool]]

_INNER_STAR = r"\[\^/\]\*((?:\\.|\[\^/\](?!\*)|\w)*)(?=\[\^/\]\*)"
"""What stands between two stars of one name may as well match at its first place. Trying them all is exponential."""


def compile_globs(patterns: Iterable[str]) -> Globs:
    if not (patterns := list(patterns)):  # The library takes a sixth of a short command's time to import.
        return []
    import re

    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    pairs = [GitIgnoreBasicPattern.pattern_to_regex(pattern) for pattern in patterns]
    return [(re.sub(_INNER_STAR, r"(?>[^/]*?\1)", str(regex)), bool(include)) for regex, include in pairs if regex]


def in_globs(path: str, globs: Globs) -> bool:
    """The last pattern that matches decides."""
    import re

    for regex, include in reversed(globs):
        if re.search(regex, path):
            return include
    return False
