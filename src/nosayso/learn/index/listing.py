"""Finds the transcripts, without opening them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from nosayso.harnesses.transcript import Reader, readers
from nosayso.kernel import state

Listing = dict[str, tuple[str, str]]
"""For each transcript: its agent, unless the content must tell, and a stamp that changes when it does."""
HEAD = 1 << 16


def listing(roots: list[str]) -> tuple[Listing, list[str]]:
    """The transcripts under these roots, or else in the agents' homes; and where it looked."""
    known, found = readers(), {}
    homes = [(os.path.realpath(home), reader) for reader in known.values() for home in reader.homes()]
    places: list[tuple[str, type[Reader] | None]] = [*((root, None) for root in roots)] or [*homes]
    for place, reader in places:
        suffixes = reader.suffixes if reader else tuple({end for each in known.values() for end in each.suffixes})
        for file, info in _files(place, suffixes):
            owner = reader or (owner_of(file) if file.endswith(".db") else None)  # A database has many.
            stamp = (info.st_size, info.st_mtime_ns, info.st_ino)
            for path, own_stamp in (owner or Reader).transcripts(file, stamp):
                found[path] = (owner.agent if owner else "", "{} {} {}".format(*own_stamp))
    return found, [place for place, _ in places]


def owner_of(file: str) -> type[Reader] | None:
    """Claude Code's rows have the least to tell them by, and it comes first in the table, so it is asked last."""
    head = state.peek(file, HEAD)
    return next((reader for reader in reversed(readers().values()) if reader.owns(head)), None)


def _files(place: str, suffixes: tuple[str, ...]) -> Iterator[tuple[str, os.stat_result]]:
    if os.path.isfile(place):
        yield place, os.stat(place)
    folders = [place]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif entry.path.replace(os.sep, "/").endswith(suffixes) and entry.is_file():
                    with suppress(FileNotFoundError):
                        yield entry.path, entry.stat()
