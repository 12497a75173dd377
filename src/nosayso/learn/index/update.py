"""Brings the index in line with the files, and settles which copy of a request counts."""

from __future__ import annotations

import os
from collections.abc import Iterable
from sqlite3 import Connection

from nosayso.harnesses.listing import Listing
from nosayso.kernel.parallel import spread
from nosayso.learn.index.scan import Job, Scan, scan

FILE = """
insert into files (path, stamp, agent, session, actor, cwd, start, end, damaged, unknown, oversized, torn)
values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
on conflict (path) do update set (stamp, agent, session, actor, cwd, start, end, damaged, unknown, oversized, torn)
    = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
"""
REQUEST = """
insert into requests (file, message, attempt, aside, own, line, time, model, above,
    input, output, cache_write, cache_read, cache_write_1h, total)
values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
on conflict do update set (line, time, model, above, input, output, cache_write, cache_read, cache_write_1h, total)
    = (?6, iif(?15 > total, ?7, time), ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15) where ?15 >= total
"""
LOAD = """
insert into loads values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
on conflict do update set calls = calls + ?6, failed = failed + ?7, added = added + ?8, carried = carried + ?9,
    largest = max(largest, ?10), line = iif(?10 > largest, ?11, line)
"""
SHARING = """
select distinct other.file from requests mine join requests other using (message) where mine.file = ?
"""
DAYS = """
insert into days
select mine.file, date(time, 'unixepoch', 'localtime'), model, above,
    count(*), sum(input), sum(output), sum(cache_write), sum(cache_read), sum(cache_write_1h)
from requests mine join files here on here.id = mine.file
where mine.file = ? and not exists (
    select 1 from requests other join files there on there.id = other.file
    where other.message = mine.message
    and (other.attempt = mine.attempt or (other.aside or mine.aside) and there.session = here.session)
    and (other.aside, -other.total, there.start, there.end, there.path, other.attempt)
        < (mine.aside, -mine.total, here.start, here.end, here.path, mine.attempt)
)
group by 2, 3, 4
"""
"""Of the copies of a request, the fullest counts, and of equals the one in the earliest transcript."""
INHERITED = """
select coalesce(max(line), 0), (select max(line) from requests where file = ?1)
from requests mine join files here on here.id = mine.file
where mine.file = ?1 and exists (
    select 1 from requests other join files there on there.id = other.file
    where other.message = mine.message and iif(
        there.actor = here.actor,
        (there.start, there.end, there.path) < (here.start, here.end, here.path),
        there.actor = '' and other.own
    )
)
"""
"""A fork, or a session resumed in a new file, begins with a copy of the old rows. So may a subagent."""


def update(database: Connection, found: Listing) -> None:
    known = {os.fsdecode(path): rest for path, *rest in database.execute("select path, id, stamp from files")}
    changed = [path for path, (_, stamp) in found.items() if path not in known or known[path][1] != stamp]
    gone = [file for path, (file, _) in known.items() if path not in found]
    touched = _sharing(database, [*gone, *(known[path][0] for path in changed if path in known)])
    for file in gone:
        _forget(database, file, "requests", "loads", "days", "bookmarks")
        database.execute("delete from files where id = ?", [file])
    jobs = [_job(database, path, found[path][0]) for path in changed]
    scans = zip(spread(scan, jobs, "Reading transcripts"), changed, strict=True)
    stored = [_store(database, path, found[path][1], new) for new, path in scans]
    touched |= {*stored, *(_sharing(database, stored) if known else ())}
    _settle(database, touched - {*gone} | {*stored})


def _job(database: Connection, path: str, agent: str) -> Job:
    query = "select bookmark, inherited from files join bookmarks on file = id where path = ?"
    return Job(path, agent, *database.execute(query, [os.fsencode(path)]).fetchone() or ())


def _sharing(database: Connection, files: Iterable[int]) -> set[int]:
    return {other for file in files for (other,) in database.execute(SHARING, [file])}


def _forget(database: Connection, file: int, *tables: str) -> None:
    for table in tables:
        database.execute(f"delete from {table} where file = ?", [file])


def _store(database: Connection, path: str, stamp: str, new: Scan) -> int:
    place, name = new.place, os.fsencode(path)
    session = place.session or os.path.splitext(os.path.basename(name.decode(errors="replace")))[0]
    about = (new.agent, str(session), str(place.actor), place.home, place.start, place.end)
    stamp = "" if new.agent and not new.bookmark else stamp  # What could not be opened is tried again.
    database.execute(FILE, (name, stamp, *about, place.damaged, place.unknown, place.oversized, place.torn))
    file: int = database.execute("select id from files where path = ?", [name]).fetchone()[0]
    if not new.went_on:
        _forget(database, file, "requests", "loads")
    database.execute("replace into bookmarks values (?, ?)", (file, new.bookmark))
    database.executemany(REQUEST, [(file, *row) for row in new.requests])
    database.executemany(LOAD, [(file, *row) for row in new.loads])
    return file


def _settle(database: Connection, files: set[int]) -> None:
    again = {}
    for file in files:
        _forget(database, file, "days")
        database.execute(DAYS, [file])
        inherited, last = database.execute(INHERITED, [file]).fetchone()
        path, agent, before = database.execute(
            "select path, agent, inherited from files where id = ?", [file]
        ).fetchone()
        if inherited != before:
            database.execute("update files set inherited = ? where id = ?", (inherited, file))
            _forget(database, file, "loads")
            if inherited != last:
                again[file] = Job(os.fsdecode(path), agent, inherited=inherited)
    for new, file in zip(spread(scan, list(again.values()), "Reading resumed sessions"), again, strict=True):
        database.executemany(LOAD, [(file, *row) for row in new.loads])
