"""Tables and small charts for a terminal."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from unicodedata import east_asian_width

from nosayso.kernel.finding import one_line

_NUMBER = re.compile(r"[-+<>~$]*[\d,.]+ ?\w{0,3}[%+*]?|-?")
_EIGHTHS = " ▏▎▍▌▋▊▉"


def columns(rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> str:
    """Rows of equal length, in line. A column of numbers is set to the right."""
    body = [[one_line(str(cell)) for cell in row] for row in rows]
    table = [list(header), *body] if header else body
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    numeric = [bool(body) and all(_NUMBER.fullmatch(row[at]) for row in body) for at in range(len(widths))]
    return "\n".join("  ".join(map(_padded, row, widths, numeric)).rstrip() for row in table)


def bar(share: float, width: int = 16) -> str:
    """A share between 0 and 1. Anything above 0 shows."""
    full, part = divmod(max(round(min(share, 1) * width * 8), share > 0), 8)
    return ("█" * full + _EIGHTHS[part]).rstrip()


def _padded(cell: str, width: int, right: bool) -> str:
    gap = " " * (width - _width(cell))
    return gap + cell if right else cell + gap


def _width(cell: str) -> int:
    return len(cell) + sum(east_asian_width(char) in "WF" for char in cell)
