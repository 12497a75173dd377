"""The plainest conditions of `Where-Object`, as the `grep` that lets the same names or lines through."""

from __future__ import annotations

import re

COMPARISON = re.compile(r"""(?i)(?:\$_\.?|-property\s+)?(\w*)\s+-(not|n(?=e))?(eq|e|like|match|in)\s+(.+)""")
TEXTS = re.compile(r"""'([^']*)'|"([^"$]*)"|^([\w.*-]+)$""")
PLACES = {"": "^{}$", "fullname": "^{}$", "name": "(^|/){}(=|$)", "extension": "{}$"}
"""Where in a path or a line each property stands."""


def greps(condition: str) -> list[tuple[str, str]]:
    """The flags and pattern of one `grep` for each comparison that must hold. Empty if one is not understood."""
    condition = condition.strip().removeprefix("{").removesuffix("}").strip()
    found = [_grep(part.strip()) for part in re.split(r"(?i)\s-and\s", condition)]
    return found if all(pattern for _, pattern in found) and " -or " not in condition.lower() else []


def _grep(comparison: str) -> tuple[str, str]:
    match = COMPARISON.fullmatch(comparison)
    if not match or match[1].lower() not in PLACES:
        return "", ""
    subject, operator = match[1].lower(), match[3].lower()
    texts = ["".join(groups) for groups in TEXTS.findall(match[4])]
    if operator != "match":
        anything = "[^/]*" if subject == "name" else ".*"
        texts = [PLACES[subject].format(re.escape(text).replace(r"\*", anything)) for text in texts]
    return "-iv" if match[2] else "-i", "|".join(texts).replace("\\\\", "/")
