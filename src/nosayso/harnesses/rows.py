"""Finds one row of a transcript without parsing the rest.

A mark is a piece of compact JSON such as `"type":"turn_context"`. Inside a string its quotes would be escaped, so no
text that the conversation quotes can be taken for it.
"""

from __future__ import annotations

import os

from nosayso.kernel.lean import Json, from_json

BLOCK = 1 << 18


def last(file: str, mark: str, reach: int | None = None, end: int | None = None) -> tuple[int, Json]:
    """The last row with this mark in the `reach` bytes before `end`, and where it starts; or -1 and {}."""
    try:
        with open(file, "rb") as rows:
            size = os.fstat(rows.fileno()).st_size if end is None else end
            start, floor, cut = size, 0 if reach is None else max(0, size - reach), b""
            while start > floor:
                step = min(start - floor, BLOCK + len(cut))  # Doubles while a row goes on, to stay linear.
                start = rows.seek(start - step)
                block = rows.read(step) + cut
                whole = block.find(b"\n") + 1 or len(block) if start else 0
                if (at := block.rfind(mark.encode(), whole)) >= 0:
                    begins = block.rfind(b"\n", 0, at) + 1
                    row = from_json(block[begins:].partition(b"\n")[0].decode(errors="replace"))
                    return start + begins, row if isinstance(row, dict) else {}
                cut = block[:whole]
    except (OSError, ValueError):
        pass
    return -1, {}
