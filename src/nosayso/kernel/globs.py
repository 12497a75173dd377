"""Patterns as in .gitignore, compiled once into plain data so that matching needs no library."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    Globs = Sequence[tuple[str, bool]]

_INNER_STAR = r"\[\^/\]\*((?:\\.|\[\^/\](?!\*)|\w)*)(?=\[\^/\]\*)"
"""What stands between two stars of one name may as well match at its first place. Trying them all is exponential."""
_compiled: dict[str, Globs] = {}
"""The projects of a fleet have most of their patterns in common."""


def forward(pattern: str) -> str:
    """With slashes for the backslashes of a Windows path. One that escapes a sign stays."""
    import re

    return re.sub(r"\\(?=[\w*.]|$)", "/", pattern.strip())


def compile_globs(patterns: Iterable[str]) -> Globs:
    if not (patterns := list(patterns)):  # The library takes a sixth of a short command's time to import.
        return []
    return [glob for pattern in patterns for glob in _compiled.get(pattern) or _compile(pattern)]


def _compile(pattern: str) -> Globs:
    import re

    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    regex, include = GitIgnoreBasicPattern.pattern_to_regex(pattern)
    _compiled[pattern] = [(re.sub(_INNER_STAR, r"(?>[^/]*?\1)", str(regex)), bool(include))] if regex else []
    return _compiled[pattern]


def in_globs(path: str, globs: Globs) -> bool:
    """The last pattern that matches decides."""
    import re

    for regex, include in reversed(globs):
        if re.search(regex, path):
            return include
    return False
