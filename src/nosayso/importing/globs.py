"""In `fnmatch`, `*` crosses `/`, and a pattern holds from the root. In .gitignore neither is so."""

from __future__ import annotations

import re

from nosayso.kernel.errors import Problem

MOST_STARS = 6


def from_fnmatch(glob: str) -> list[str]:
    """Patterns that together match all that `glob` does, and what lies under a folder that it matches."""
    path = re.sub(r"\*+", "*", re.sub(r"^(?:\./|/)+|/\*\*+$|/+$", "", glob.replace("\\", "/")))
    if path.count("*") > MOST_STARS:
        raise Problem(f"`{glob[:80]}` has too many stars to be put in other words. Split it.")
    anywhere = "**/" if path.startswith("*") else "/"
    first, *rest = path.removeprefix("*/").split("*")
    patterns = [anywhere + first]
    for number, piece in enumerate(rest, 1):
        is_at_an_end = (number == len(rest) and not piece) or patterns == ["**/"]
        ways = ["*"] if is_at_an_end else ["*/**"] if piece.startswith("/") else ["*", "*/**/*"]
        patterns = [start + way + piece for start in patterns for way in ways]
    return patterns if path else []
