"""Reads what is new in one transcript. This is the part that runs on all cores."""

from __future__ import annotations

import os
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from nosayso.harnesses.listing import owner_of
from nosayso.harnesses.prices import tier
from nosayso.harnesses.transcript import Request, readers
from nosayso.harnesses.transcript_rows import Place
from nosayso.learn.index.loads import Loads, Memory

EDGE = 4096


class Bookmark(msgspec.Struct):
    place: Place = msgspec.field(default_factory=Place)
    memory: Memory = msgspec.field(default_factory=Memory)
    seal: int = 0
    size: int = 0


class Job(NamedTuple):
    path: str
    agent: str
    bookmark: bytes = b""
    inherited: int = 0
    """The lines up to this one are copied from an earlier transcript."""


class Scan(NamedTuple):
    agent: str
    place: Place
    bookmark: bytes = b""
    went_on: bool = False
    requests: Sequence[tuple[object, ...]] = ()
    loads: Sequence[tuple[object, ...]] = ()


def scan(job: Job) -> Scan:
    reader = readers()[job.agent] if job.agent else owner_of(job.path)
    if not reader:
        return Scan("", Place())
    try:
        bookmark = _resumed(job)
        place, went_on = bookmark.place, bookmark.place.offset > 0
        loads, requests = Loads(bookmark.memory), dict[tuple[str, str], Request]()
        for item in reader(job.path, place).read():
            if isinstance(item, Request):
                key = item.message, item.attempt
                requests[key] = fullest = max(requests.get(key, item), item, key=lambda copy: copy.total)
                fullest.line = item.line
            loads.take(item)
            if item.line <= job.inherited and not went_on:
                loads.sums.clear()
        if place.offset:
            bookmark.seal, bookmark.size = _seal(job.path, place.offset), os.path.getsize(job.path)
    except OSError:  # It has just been deleted, or is another user's.
        return Scan(reader.agent, Place(damaged=1))
    rows = [_row(request, place) for request in requests.values()]
    return Scan(reader.agent, place, msgspec.json.encode(bookmark), went_on, rows, loads.rows())


def _resumed(job: Job) -> Bookmark:
    """A file that has changed and has not just grown is read afresh."""
    try:
        bookmark = msgspec.json.decode(job.bookmark, type=Bookmark)
    except msgspec.DecodeError:  # There is none yet.
        return Bookmark()
    offset = bookmark.place.offset
    has_grown = offset and os.path.getsize(job.path) > bookmark.size and _seal(job.path, offset) == bookmark.seal
    return bookmark if has_grown else Bookmark()


def _seal(path: str, offset: int) -> int:
    """Of the file's identity, and both ends of what has been read."""
    with open(path, "rb", buffering=0) as file:
        head = file.read(min(offset, EDGE))
        file.seek(offset - len(head))
        return number_of(f"{os.fstat(file.fileno()).st_ino} {head!r} {file.read(len(head))!r}")


def _row(request: Request, place: Place) -> tuple[object, ...]:
    marks = (number_of(request.message), number_of(request.attempt), request.aside, request.actor == place.actor)
    return (*marks, request.line, request.time, request.model, tier(request), *request.counts, request.total)


def number_of(text: str) -> int:
    """A hash that fits SQLite's integers."""
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest(), signed=True)
