"""What one owner has generated: a sorted line for each piece, which git merges by keeping both sides' lines."""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from nosayso.kernel.errors import Problem

FORMAT = 1
ATTRIBUTES = b"* merge=union\n"
FILE, PART, EMPTY = "file", "part", "empty"
"""A whole file; a part of a region; a file or a folder that was there, empty, before we wrote in it."""
_HEADING = "# Written by nosayso, to tell its own text from yours. Commit it. Format "


class Entry(NamedTuple):
    path: str
    kind: str
    source: str = "-"
    seal: str = "-"


def seal(content: str | bytes) -> str:
    """The same whatever an editor or git's autocrlf has done to the ends of a text's lines."""
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    if b"\0" not in data:
        data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip(b"\n")
    return sha256(data).hexdigest()[:16]


def parse(data: bytes | None, file: str) -> set[Entry]:
    """After a merge or a kill a piece may have several seals. Each is of text that we wrote."""
    entries = set()
    for number, line in enumerate((data or b"").removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        text = line.decode(errors="surrogateescape")
        fields = text.split("\t")
        if text.startswith(_HEADING) and text.split()[-1] != str(FORMAT):
            raise Problem(f"{file} has format {text.split()[-1]}, and this nosayso reads {FORMAT}. Upgrade nosayso.")
        if len(fields) == len(Entry._fields) and fields[1] in (FILE, PART, EMPTY) and "\0" not in text:
            entries.add(Entry(*fields))
        elif text.strip() and not text.startswith(("#", "<<<<<<<", "|||||||", "=======", ">>>>>>>")):
            raise Problem(f"{file}, line {number}: this line is damaged. Delete it, or restore the file from git.")
    return entries


def dump(entries: Iterable[Entry]) -> bytes | None:
    lines = ["\t".join(entry) for entry in sorted(entries)]
    return "\n".join([f"{_HEADING}{FORMAT}", *lines, ""]).encode(errors="surrogateescape") if lines else None
