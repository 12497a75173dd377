"""Brings an index in line with its bundle's files."""

from __future__ import annotations

import os
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Record, from_json, to_json
from nosayso.kernel.parallel import spread
from nosayso.kernel.redact import redact
from nosayso.memory import trust
from nosayso.memory.bundle import Bundle
from nosayso.memory.entry import Entry
from nosayso.memory.index import SCHEMA, Card, Index
from nosayso.memory.registry import Source
from nosayso.memory.sweep import SMALL, Sweep, look
from nosayso.memory.terms import terms

BATCH = 250
"""Entries to a transaction. Readers wait for one, and a kill loses no more."""
GIST_LENGTH, TEXT_INDEXED = 600, 50_000
UNUSED_DAYS = 30
_MARKUP = re.compile(r"(?m)^(?:#+ |\[\^\S+\]:).*|\[\^[\w-]+\]|\[([^][\n]+)\]\([^)\s]+\.md\)")
"""Headings and footnotes, and all but the text of a link to another entry."""


class _Row(Record):
    name: str
    stamp: int
    problem: str = ""
    card: Card | None = None
    head: str = ""
    rest: str = ""


@contextmanager
def opened(sources: Iterable[Source]) -> Iterator[list[Index]]:
    """For a command: the index of each bundle that exists, up to date."""
    with ExitStack() as stack:
        yield [current(stack.enter_context(closing(Index(one)))) for one in sources if os.path.isdir(one.folder)]


def current(index: Index) -> Index:
    """Brings it up to date, however long that takes. Where nothing may be written, it lives in memory."""
    try:
        update(index, wait=600)
    except (OSError, sqlite3.OperationalError):
        index.open(":memory:")
        with suppress(sqlite3.Error), closing(sqlite3.connect(index.file)) as kept:
            kept.backup(index.connection)
        _apply(index, look(index))
    return index


def update(index: Index, wait: float = 0) -> None:
    """Raises TimeoutError if another process is at it."""
    with state.Lock(f"{index.file}.lock", wait):
        if not os.path.exists(index.file):
            _prune(os.path.dirname(index.file))
        try:
            _sweep(index)
        except sqlite3.DatabaseError as error:
            if index.connection and not index.discard_if_damaged(error):  # A query discards it by itself.
                raise
            _sweep(index)
        index.list_paths()


def _sweep(index: Index) -> None:
    sweep = look(index)
    index.open(patience=10)
    _apply(index, sweep)


def _apply(index: Index, sweep: Sweep) -> None:
    database = index.connection
    database.execute("PRAGMA synchronous = OFF")
    if not index.rows("SELECT 1 FROM sqlite_master"):
        database.executescript(SCHEMA)
    for names in batches(sweep.gone):
        with database:
            _forget(index, names)
    jobs = [(index.folder, batch) for batch in batches(list(sweep.changed.items()))]
    for rows in spread(_read, jobs, "Indexing") if len(sweep.changed) > SMALL else map(_read, jobs):
        with database:
            _forget(index, [row.name for row in rows])
            _insert(index, rows)
    with database:
        database.execute("DELETE FROM sweep")
        database.execute("INSERT INTO sweep VALUES (?)", [to_json(sweep.facts)])
    trust.learn(index.source, dict(index.rows("SELECT name, seal FROM entries WHERE seal != ''")))


def batches(items: list[Any]) -> list[list[Any]]:
    return [items[at : at + BATCH] for at in range(0, len(items), BATCH)]


def _read(job: tuple[str, list[tuple[str, int]]]) -> list[_Row]:
    bundle, rows = Bundle(job[0]), []
    for name, stamp in job[1]:
        try:
            entry = bundle.load(name)
        except Problem as problem:
            rows.append(_Row(name, stamp, one_line(str(problem), 1000)))
            continue
        head = " ".join([entry.title, entry.description, *entry.tags])
        rest = " ".join([*entry.about, entry.text("title") and os.path.dirname(entry.id), entry.body])
        indexed = (" ".join(terms(text[:TEXT_INDEXED])) for text in (head, rest))
        rows.append(_Row(name, stamp, "", _card(entry, name, stamp), *indexed))
    return rows


def _card(entry: Entry, name: str, stamp: int) -> Card:
    prose = _MARKUP.sub(r"\1", entry.body[: 4 * GIST_LENGTH])
    texts = entry.title, " ".join(f"{entry.description} {prose}".split())
    title, gist = (one_line(redact(text[: 4 * GIST_LENGTH]), GIST_LENGTH) for text in texts)
    level = entry.trust
    seal = entry.seal if level == "human-reviewed" else ""
    facts = entry.status, level, seal, entry.origin, entry.expires, entry.confirmed, entry.about
    return Card(name, stamp, entry.text("type"), title, gist, *facts)


def _insert(index: Index, rows: Sequence[_Row]) -> None:
    run, counts = index.connection.execute, Counter[str]()
    for row in rows:
        about = (row.card.status, row.card.seal, to_json(row.card)) if row.card else ("", "", None)
        values = row.name, row.stamp, row.problem, *about
        id = run("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).lastrowid
        if row.card:
            run("INSERT INTO words (rowid, head, rest) VALUES (?, ?, ?)", (id, row.head, row.rest))
            counts.update({*row.head.split(), *row.rest.split()})
            for path in row.card.about:
                run("INSERT INTO about VALUES (?, ?)", (path, id))
    _count(index, counts)


def _forget(index: Index, names: Sequence[str]) -> None:
    run, counts = index.connection.execute, Counter[str]()
    for id, card in index.rows("SELECT id, card FROM entries WHERE name IN ??", *names):
        for head, rest in index.rows("SELECT head, rest FROM words WHERE rowid = ?", id):
            counts.subtract({*head.split(), *rest.split()})
        for path in from_json(card)["about"] if card else ():
            run("DELETE FROM about WHERE path = ? AND entry = ?", (path, id))
        for table, key in (("words", "rowid"), ("vectors", "entry"), ("entries", "id")):
            run(f"DELETE FROM {table} WHERE {key} = ?", [id])
    _count(index, counts)


def _count(index: Index, changes: Counter[str]) -> None:
    """FTS5 can tell in how many entries a term is, but only by going through them."""
    query = "INSERT INTO counts VALUES (?, ?) ON CONFLICT (term) DO UPDATE SET entries = entries + excluded.entries"
    index.connection.executemany(query, changes.items())


def _prune(folder: str) -> None:
    """Every session renews the index that it uses."""
    with os.scandir(folder) as items:
        for item in items:
            with suppress(OSError):
                if item.name.endswith(".sqlite") and time.time() - item.stat().st_mtime > UNUSED_DAYS * 86_400:
                    for ending in ("", ".lock", ".paths"):
                        os.unlink(item.path + ending)
