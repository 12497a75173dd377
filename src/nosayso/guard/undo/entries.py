"""How a snapshot spells what is at a path.

Git calls a file clean whatever its permissions, and whatever line ends or filters made of its bytes. So an *entry* here
has the whole mode and the id of the raw bytes:

    040755              a folder
    100600 ID           a file (or 120000, a link) of which there is a copy
    100644 ID BLOB      one that git holds in HEAD as BLOB, perhaps with other line ends
    100644 ?SIZE-TIME   one that is not held
"""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence

from nosayso.kernel.tree import LINK, blob_id

Files = dict[str, Sequence[str]]
"""By path from the top of the working tree: its entry, and what `stat` said of it."""
ABSENT = ("", "")


def entry_of(full: str, info: os.stat_result, long_ids: bool) -> tuple[str, bytes | None]:
    """The entry that a path would have if its bytes were kept, and those bytes."""
    if stat.S_ISDIR(info.st_mode):
        return f"{info.st_mode:06o}", None
    try:
        if stat.S_ISLNK(info.st_mode):
            data = os.fsencode(os.readlink(full))
            return f"{LINK} {blob_id(data, long_ids)}", data
        if stat.S_ISREG(info.st_mode):
            with open(full, "rb", buffering=0) as file:
                data = file.read()
            return f"{info.st_mode:06o} {blob_id(data, long_ids)}", data
    except OSError:  # It is not ours to read, or has just gone.
        pass
    return not_held(info), None


def not_held(info: os.stat_result) -> str:
    return f"{info.st_mode:06o} ?{info.st_size}-{info.st_mtime_ns}"


def is_held(entry: str) -> bool:
    return "?" not in entry


def is_gits(entry: str) -> bool:
    return entry.count(" ") == 2


def is_folder(entry: str) -> bool:
    return entry.startswith("04")


def has_long_id(entry: str) -> bool:
    return any(len(part) == 64 for part in entry.split())


def same(one: str, other: str) -> bool:
    return one.split()[:2] == other.split()[:2]


def with_crlf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
