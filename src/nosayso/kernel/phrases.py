"""How a length of time, a name and a path are put for a person."""

from __future__ import annotations

import os
import re

from nosayso.kernel.redact import redact

_UNITS = ((86_400, "days"), (3600, "hours"), (60, "min"))


def span(seconds: float) -> str:
    """In the largest unit of which there are two."""
    size, unit = next((pair for pair in _UNITS if seconds >= 2 * pair[0]), (1, "s"))
    return f"{seconds / size:,.0f} {unit}"


def slug(text: str, width: int, words: int | None = None) -> str:
    """A name that any file system and git take. It is empty for a text with no Latin letter or digit."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower())[:words])[:width].strip("-")


def tilde(path: str) -> str:
    home = os.path.expanduser("~")
    return f"~{path[len(home) :]}" if os.path.join(path, "").startswith(os.path.join(home, "")) else path


def for_others(text: str) -> str:
    """Without secrets, and without the way to anybody's home folder."""
    text, home = redact(text), os.path.expanduser("~")
    if os.path.dirname(home) != home:
        text = re.sub(rf"(?<![\w.]){re.escape(home)}\b", "~", text)
    return re.sub(r"(?<![\w.])(?:/Users|/home|[A-Za-z]:[\\/]+Users)[\\/]+[\w.@-]+", "~", text)
