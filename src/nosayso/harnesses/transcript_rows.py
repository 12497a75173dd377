"""Reads the rows of a transcript, from where the last reading ended. A bad row costs only itself."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator

import msgspec

from nosayso.kernel.lean import Json

LONGEST_ROW = 24 << 20
any_object: Callable[[bytes], Json] = msgspec.json.Decoder(dict).decode


class Place(msgspec.Struct):
    """How far a transcript has been read. A later reader goes on from here, so this holds nothing that was said."""

    offset: int = 0
    line: int = 0
    session: str = ""
    actor: str = ""
    """The subagent whose own transcript this is."""
    role: str = ""
    home: str = ""
    """The folder that the session began in."""
    cwd: str = ""
    model: str = ""
    start: float = 0.0
    end: float = 0.0
    damaged: int = 0
    unknown: int = 0
    oversized: int = 0
    torn: int = 0
    notes: Json = {}


def lines(path: str, place: Place, decode: Callable[[bytes], Json]) -> Iterator[Json]:
    """A last line that is not whole may still be being written, so the place stays before it."""
    place.torn = 0
    with open(path, "rb", buffering=1 << 18) as file:
        file.seek(place.offset)
        while line := file.readline(LONGEST_ROW):
            size, is_oversized = len(line), len(line) == LONGEST_ROW
            while is_oversized and not line.endswith(b"\n") and (line := file.readline(1 << 20)):
                size += len(line)
            row, is_whole = None if is_oversized else decoded(line, decode), line.endswith(b"\n")
            if row is None and not is_whole:
                place.torn = int(not line.isspace())
                return
            place.offset += size
            place.line += 1
            if row is not None:
                yield row
            elif is_oversized:
                place.oversized += 1
            elif not line.isspace():
                place.damaged += 1
            place.line -= not is_whole  # Its line end is yet to come.


def document(path: str, place: Place, key: str) -> Iterator[Json]:
    """The rows of a file that is one JSON object: itself, then the list under `key`. It is always read whole."""
    with open(path, "rb") as file:
        whole = decoded(file.read()) or {}
    items = whole.pop(key, None)
    if not isinstance(items, list):
        place.damaged += 1
        return
    for row in (whole, *items):
        place.line += 1
        yield row


def decoded(text: bytes, decode: Callable[[bytes], Json] = any_object) -> Json | None:
    """JavaScript cuts long text in the middle of an emoji, and writes the half, which only `json` will read."""
    try:
        return decode(text)
    except msgspec.ValidationError:
        return None
    except (ValueError, RecursionError):
        try:
            lenient = json.loads(text.decode("utf-8-sig", errors="replace"))
            return decode(json.dumps(lenient, ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError):
            return None
