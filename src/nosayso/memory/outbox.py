"""The writes for a shared index, numbered, and safe on disk before any is sent. It keeps the last of each entry."""

from __future__ import annotations

import json
import os
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json

BATCH, BATCH_BYTES = 50, 500_000
_WAITING = "FROM writes, sender WHERE number > delivered"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS writes (
    number INTEGER PRIMARY KEY AUTOINCREMENT, bundle TEXT, name TEXT, text TEXT, terms TEXT, version INT,
    UNIQUE (bundle, name)
);
CREATE TABLE IF NOT EXISTS sender (one INTEGER PRIMARY KEY, name TEXT, delivered INT);
"""


class Outbox:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._db.row_factory = sqlite3.Row
        with self._db:
            self._db.executescript(_SCHEMA)
            self._db.execute("INSERT OR IGNORE INTO sender VALUES (1, ?, 0)", [uuid.uuid4().hex])
        self.sender: str = self._db.execute("SELECT name FROM sender").fetchone()[0]

    def texts(self, bundle: str) -> dict[str, str]:
        """What was last put in, for each entry of a bundle."""
        return dict(self._db.execute("SELECT name, text FROM writes WHERE bundle = ?", [bundle]))

    def put(self, writes: Iterable[Json]) -> None:
        with self._db:
            self._db.executemany("REPLACE INTO writes VALUES (NULL, :bundle, :name, :text, :terms, :version)", writes)

    def next_batch(self) -> list[Json]:
        batch, size = [], 0
        for row in self._db.execute(f"SELECT writes.* {_WAITING} ORDER BY number LIMIT {BATCH}").fetchall():
            if size < BATCH_BYTES:
                batch.append(dict(row))
                size += len(json.dumps(batch[-1]))
        return batch

    def waiting(self) -> int:
        return int(self._db.execute(f"SELECT count(*) {_WAITING}").fetchone()[0])

    def delivered_up_to(self, number: int) -> None:
        with self._db:
            self._db.execute("UPDATE sender SET delivered = ?", [number])


@contextmanager
def opened(file: str) -> Iterator[Outbox]:
    """For one process at a time, so that writes are sent in order."""
    with state.Lock(f"{file}.lock", wait=60):
        os.close(state.open_private(file, os.O_RDWR))
        try:
            with closing(sqlite3.connect(file)) as connection:
                yield Outbox(connection)
        except sqlite3.Error as error:
            raise Problem(f"{file}: {error}. If it is damaged, delete it: the bundles fill it again.") from error
