"""Which lines of Markdown are in a fenced block of code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

FENCE = re.compile(r"[\s>]*(?:[-*+] +|\d+\. +)?(`{3,}|~{3,})([^`]*)$")
"""The mark and the label, also in a quotation or a list."""


def labels(lines: Iterable[str], fence: re.Pattern[str] = FENCE) -> Iterator[str | None]:
    """For each line, the label of its block, which may be empty. None outside a block. Both fences are inside."""
    opening = None
    for line in lines:
        found = fence.match(line)
        closes = opening and found and found[1].startswith(opening[1]) and not found[2].strip()
        opening = opening or found
        yield opening[2].strip() if opening else None
        if closes:
            opening = None
