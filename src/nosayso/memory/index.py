"""One bundle's index in SQLite. It is kept in the state folder, and can always be made again from the files.

Beside it lies a list of the paths that its entries are about, so that a hook need not load SQLite for other files.
"""

from __future__ import annotations

import os

from nosayso import __version__
from nosayso.kernel import state
from nosayso.kernel.lean import Json, Record, digest, from_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from nosayso.memory.registry import Source

FORMAT = 1
SCHEMA = """
BEGIN;
CREATE TABLE entries (id INTEGER PRIMARY KEY, name TEXT UNIQUE, stamp INT, problem TEXT, status TEXT, seal TEXT, card);
CREATE VIRTUAL TABLE words USING fts5 (head, rest, tokenize = ascii);
CREATE TABLE counts (term TEXT PRIMARY KEY, entries INT) WITHOUT ROWID;
CREATE TABLE about (path TEXT, entry INT, PRIMARY KEY (path, entry)) WITHOUT ROWID;
CREATE TABLE vectors (entry INT, model TEXT, vector BLOB, PRIMARY KEY (entry, model));
CREATE INDEX broken ON entries (name) WHERE problem != '';
CREATE TABLE sweep (facts TEXT);
COMMIT;
"""
PATIENCE = 0.25
"""Seconds that a hook waits for a writer's batch."""


class Card(Record):
    """All that recall needs of an entry, so that a hook parses no YAML."""

    name: str
    stamp: int
    type: str
    title: str
    gist: str
    status: str
    trust: str
    """What the file says."""
    seal: str
    """Only where that is human-reviewed."""
    origin: str
    expires: float | None
    confirmed: float
    about: dict[str, str]

    def is_expired(self, now: float) -> bool:
        return self.expires is not None and now >= self.expires


class Index:
    def __init__(self, source: Source) -> None:
        self.source, self.folder = source, os.path.realpath(source.folder)
        self.file = state.folder("memory", "indexes", f"{digest(f'{FORMAT} {__version__} {self.folder}')[:16]}.sqlite")
        self.connection: Any = None

    def open(self, file: str = "", patience: float = PATIENCE) -> None:
        from _sqlite3 import connect  # The other half of `sqlite3` would take longer to import than a search takes.

        self.close()
        self.connection = connect(file or self.file, timeout=patience)

    def close(self) -> None:
        if self.connection:
            self.connection.close()
        self.connection = None

    def rows(self, query: str, *values: object) -> list[Any]:
        """Nothing until the index has been made. `??` stands for all the values, as a list."""
        if not self.connection:
            if not (os.path.exists(self.file) and os.path.getsize(self.file)):
                return []
            self.open()
        try:
            return list(self.connection.execute(query.replace("??", f"({','.join('?' * len(values))})"), values))
        except self.connection.DatabaseError as error:
            if self.discard_if_damaged(error):
                return []
            raise

    def cited(self, paths: Iterable[str]) -> list[str]:
        """Those that an entry is about, and once in a long while another."""
        known = state.read(f"{self.file}.paths") or b""
        return [path for path in paths if _short(path) in known]

    def lags(self) -> bool:
        """Whether a file has come or gone at the top of the bundle since `list_paths`."""
        paths = f"{self.file}.paths"
        return not os.path.exists(paths) or os.path.getmtime(self.folder) > os.path.getmtime(paths)

    def discard_if_damaged(self, error: Exception) -> bool:
        if is_damaged := getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            self.close()
            state.write(self.file, b"")
        return is_damaged

    def list_paths(self) -> None:
        paths = self.rows("SELECT DISTINCT path FROM about")
        state.write(f"{self.file}.paths", b"".join(_short(path) for (path,) in paths))

    def swept(self) -> Json:
        """What the last look at every file found: its `time`, how many `entries`, and the stamps of the `folders`."""
        return next((from_json(facts) for (facts,) in self.rows("SELECT facts FROM sweep")), {})

    def problems(self) -> list[str]:
        """A repository that is a bundle has a README, which is not meant for an entry."""
        query = "SELECT problem FROM entries WHERE problem != '' AND name NOT LIKE 'readme.md' ORDER BY name"
        return [problem for (problem,) in self.rows(query)]

    def cards(self, ids: Sequence[int]) -> dict[int, Card]:
        rows = self.rows("SELECT id, card FROM entries WHERE id IN ??", *ids)
        return {id: Card(**from_json(card)) for id, card in rows}

    def is_current(self, card: Card) -> bool:
        return stamp(os.path.join(self.folder, card.name)) == card.stamp


def _short(path: str) -> bytes:
    return bytes.fromhex(digest(path)[:10])


def stamp(path: str) -> int:
    try:
        info = os.lstat(path)
    except OSError:
        return 0
    return hash((info.st_mtime_ns, info.st_size))
