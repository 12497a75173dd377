"""JSON with comments and trailing commas, as TypeScript and agents' settings allow it."""

import re

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[}}\]])")


def as_json(text: str) -> str:
    """With each line in its place."""
    return _LAST_COMMA.sub(r"\1", _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text))
