"""What each destination has been sent.

It marks every item, and not a position, because a transcript does not grow only at its end.
"""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from nosayso.export.runs import Run
from nosayso.kernel import clock, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.prune import DAY, LEDGER_DAYS
from nosayso.learn.index.scan import number_of

FILE = "exported-1.db"
"""The number is that of its format."""
PATIENCE = 60
"""Seconds to wait for another export."""
SCHEMA = """
create table if not exists runs (run integer primary key, stamp text, seen real);
create table if not exists items (run integer, item integer, primary key (run, item)) without rowid;
"""


class Cursor:
    """It moves only when it is saved."""

    def __init__(self, database: sqlite3.Connection, destination: str) -> None:
        self.database, self.destination = database, destination

    def enter(self, run: Run) -> bool:
        """Whether the run has changed since it was last sent to its end."""
        self.run = number_of(f"{self.destination} {run.source} {run.session}")
        query = "insert into runs values (?1, '', ?2) on conflict do update set seen = ?2"
        self.database.execute(query, (self.run, time.time()))
        return bool(
            self.database.execute("select stamp != ? from runs where run = ?", (run.stamp, self.run)).fetchone()[0]
        )

    def is_new(self, mark: str) -> bool:
        return (
            self.database.execute("insert or ignore into items values (?, ?)", (self.run, number_of(mark))).rowcount > 0
        )

    def leave(self, run: Run) -> None:
        self.database.execute("update runs set stamp = ? where run = ?", (run.stamp, self.run))

    def save(self) -> None:
        self.database.commit()


@contextmanager
def cursor_of(destination: str) -> Iterator[Cursor]:
    file = state.folder(FILE)
    try:
        os.close(state.open_private(file, os.O_WRONLY))
        with state.Lock(f"{file}.lock", PATIENCE), closing(sqlite3.connect(file)) as database:
            database.executescript(SCHEMA)
            old = [clock.steady() - LEDGER_DAYS * DAY]
            database.execute("delete from items where run in (select run from runs where seen < ?)", old)
            database.execute("delete from runs where seen < ?", old)
            yield Cursor(database, destination)
    except sqlite3.Error as error:
        raise Problem(f"{file} cannot be used ({error}). If it is damaged, delete it: all is then new.") from error
