"""An index of what the transcripts cost, which reads only the bytes that are new since the last time.

It holds paths, ids, times and counts, and nothing that was said. It can always be made again from the transcripts.
"""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from nosayso import __version__
from nosayso.harnesses.listing import Listing, homes, listing
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import digest

FORMAT = 2
KEPT, IDLE_DAYS = 8, 90
PATIENCE = 600
"""Seconds to wait for another process that is filling the same index."""
SCHEMA = """
create table if not exists files (
    id integer primary key, path blob unique, stamp text, agent text, session text, actor text, cwd text,
    start real, end real, inherited integer default 0, damaged integer, unknown integer, oversized integer, torn integer
);
create table if not exists bookmarks (file integer primary key, bookmark blob);
create table if not exists requests (
    message integer, attempt integer, file integer, aside integer, own integer, line integer, time real,
    model text, above integer,
    input integer, output integer, cache_write integer, cache_read integer, cache_write_1h integer, total integer,
    primary key (message, attempt, file)
) without rowid;
create index if not exists requests_of_file on requests (file);
create table if not exists days (
    file integer, day text, model text, above integer, requests integer,
    input integer, output integer, cache_write integer, cache_read integer, cache_write_1h integer,
    primary key (file, day, model, above)
) without rowid;
create table if not exists loads (
    file integer, day text, model text, tool text, waste text,
    calls integer, failed integer, added integer, carried integer, largest integer, line integer,
    primary key (file, day, model, tool, waste)
) without rowid;
"""
"""`requests` has every copy of a request. `days` sums those that count, and `loads` what tools put in the context."""


@contextmanager
def opened(paths: Sequence[str] = ()) -> Iterator[sqlite3.Connection]:
    """The index of these files and folders, or else of the agents' usual homes, brought up to date."""
    roots = sorted({os.path.realpath(path) for path in paths})
    if missing := [path for path in paths if not os.path.exists(path)]:
        raise Problem(f"there is no {missing[0]}. Name a transcript, or a folder of them.")
    found, searched = listing(roots), roots or [home for home, _ in homes()]
    # Which copy of a row counts depends on the other files, and its day on the time zone.
    purpose = (FORMAT, __version__, searched, time.tzname, time.timezone, os.environ.get("TZ"))
    file = state.folder("transcripts", f"{digest(repr(purpose))[:16]}.db")
    try:
        database = _on_disk(file, found)
    except (OSError, sqlite3.OperationalError):  # A sandbox, or a full disk.
        database = _in_memory(file, found)
    with closing(database):
        yield database


def _on_disk(file: str, found: Listing) -> sqlite3.Connection:
    if not os.path.exists(file):
        os.close(state.open_private(file, os.O_WRONLY))
        _prune(os.path.dirname(file))
    os.utime(file)
    try:
        return _updated(sqlite3.connect(file, timeout=PATIENCE), found)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:  # It is damaged.
        state.write(file, b"")
        return _updated(sqlite3.connect(file, timeout=PATIENCE), found)


def _in_memory(file: str, found: Listing) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    if os.path.exists(file):
        with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as kept:
            kept.execute("select count(*) from files")
            kept.backup(database)
    return _updated(database, found)


def _updated(database: sqlite3.Connection, found: Listing) -> sqlite3.Connection:
    try:
        database.executescript(f"begin; {SCHEMA} commit;")
        stamps = {os.fsdecode(path): stamp for path, stamp in database.execute("select path, stamp from files")}
        if stamps != {path: stamp for path, (_, stamp) in found.items()}:
            from nosayso.learn.index.update import update

            with database:
                database.execute("begin immediate")
                update(database, found)
    except BaseException:
        database.close()
        raise
    return database


def _prune(folder: str) -> None:
    indexes = sorted((entry.stat().st_mtime, entry.path) for entry in os.scandir(folder) if entry.name.endswith(".db"))
    for rank, (used, file) in enumerate(reversed(indexes)):
        if rank >= KEPT or time.time() - used > IDLE_DAYS * 86_400:
            with suppress(OSError):  # On Windows, it is in use.
                os.unlink(file)
