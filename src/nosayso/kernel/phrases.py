"""How a length of time, a name and a path are put for a person."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator

from nosayso.kernel.redact import redact

_UNPORTABLE = r'(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?|.*~\d+|.*[. ]|.*[\\:*?"<>|].*|'
"""Names that climb out of a folder, or that Windows takes for a device, a stream or another file."""
LONGEST_PATH = 200
_UNITS = ((86_400, "days"), (3600, "hours"), (60, "min"))


def span(seconds: float) -> str:
    """In the largest unit of which there are two."""
    size, unit = next((pair for pair in _UNITS if seconds >= 2 * pair[0]), (1, "s"))
    return f"{seconds / size:,.0f} {unit}"


def slug(text: str, width: int, words: int | None = None) -> str:
    """A name that any file system and git take. It is empty for a text with no Latin letter or digit."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower())[:words])[:width].strip("-")


def numbered(stem: str) -> Iterator[str]:
    """`stem`, `stem-2`, `stem-3` and so on, to take the first that is free."""
    yield stem
    yield from (f"{stem}-{number}" for number in itertools.count(2))


def is_portable(path: str) -> bool:
    """Whether every system can hold this relative path, which is spelled with `/`."""
    is_short = path.isprintable() and len(path.encode()) <= LONGEST_PATH
    return is_short and not any(re.fullmatch(_UNPORTABLE, name) for name in path.split("/"))


def tilde(path: str) -> str:
    home = os.path.expanduser("~")
    inner, outer = (os.path.normcase(os.path.join(one, "")) for one in (path, home))
    return f"~{path[len(home) :]}" if inner.startswith(outer) else path


def for_others(text: str) -> str:
    """Without secrets, and without the way to anybody's home folder."""
    text, home = redact(text), os.path.expanduser("~")
    if os.path.dirname(home) != home:
        # Programs spell a path of Windows in any case, and with slashes or doubled backslashes.
        spelled, case = re.escape(home).replace(r"\\", r"[\\/]{1,2}"), "(?i)" * ("\\" in home)
        text = re.sub(rf"{case}(?<![\w.]){spelled}\b", "~", text)
    return re.sub(r"(?<![\w.])(?:/Users|/home|[A-Za-z]:[\\/]+[Uu]sers)[\\/]+[\w.@-]+", "~", text)
