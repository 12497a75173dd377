"""Makes the files that an owner wants, and takes back those that it no longer wants. Nobody's own text is lost.

plan = Plan(Place(project))
plan.want("skills", [Wanted(".claude/skills/a/SKILL.md", text, ".nosayso/skills/a/SKILL.md")])
plan.changes, plan.conflicts  # All that `--check` and `--dry-run` need.
plan.apply()
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from posixpath import dirname
from typing import NamedTuple

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import write_whole
from nosayso.kernel.finding import as_text
from nosayso.teach import record
from nosayso.teach.conflict import Conflict
from nosayso.teach.place import Place
from nosayso.teach.record import EMPTY, FILE, PART, Entry, seal
from nosayso.teach.region import MARK, Part, Region, trimmed


class Wanted(NamedTuple):
    path: str
    content: str | bytes
    source: str
    """What a person edits to change it."""
    kind: str = FILE
    """A PART is text for the owner's region in the file, which is marked by comments: Markdown's, or else `#`."""
    executable: bool = False


class Change(NamedTuple):
    action: str
    """`create`, `edit` or `remove`."""
    path: str


class Plan:
    """The files as they will be. Several owners may share one plan, and one file."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.conflicts: list[Conflict] = []
        self.disowned: set[str] = set()
        """Files that we wrote and that are a person's now. They stay, and leave the record."""
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, bytes | None] = {}
        self._executable: set[str] = set()
        self._records: dict[str, tuple[set[Entry], set[Entry]]] = {}

    def read(self, path: str) -> bytes | None:
        """A file as it will be. The path is one that `Place.real` gave."""
        if path not in self._before:
            file = self.place.file(path)
            if os.path.lexists(file) and not os.path.isfile(file):
                raise Problem(f"{path} is not a plain file. Move it away.")
            self._before[path] = state.read(file, state.LARGEST_EDITED)
        return self._after.get(path, self._before[path])

    def text(self, path: str) -> str:
        data = self.read(path) or b""
        if b"\0" in data:
            raise Problem(f"{path}, line 1: this is not UTF-8 text. Save the file as UTF-8.")
        return data.decode(errors="surrogateescape")

    def put(self, path: str, content: str | bytes | None, executable: bool = False) -> None:
        """Sets or removes a file unasked and unrecorded, such as a source. Sources are written first."""
        self.read(path)
        self._after[path] = content.encode(errors="surrogateescape") if isinstance(content, str) else content
        self._executable |= {path} if executable else set()

    def recorded(self, owner: str) -> set[Entry]:
        path = self._record(owner)
        return record.parse(self.read(path), path)

    def want(self, owner: str, wanted: Iterable[Wanted]) -> None:
        """All that this owner wants to exist. Whatever else it has generated goes."""
        old = self.recorded(owner)
        pieces: dict[tuple[str, str], dict[str, Wanted]] = defaultdict(dict)
        seals: dict[tuple[str, str], set[Entry]] = defaultdict(set)
        for one in wanted:
            self._add(pieces[self.place.real(one.path), one.kind], one)
        for entry in (entry for entry in old if entry.kind != EMPTY and entry.path not in self.disowned):
            seals[self.place.real(entry.path), entry.kind].add(entry)
        new = set()
        for path, kind in sorted({*pieces, *seals}, key=lambda key: (key in pieces, key)):
            ones, known = list(pieces.get((path, kind), {}).values()), seals[path, kind]
            new |= {Entry(path, kind, one.source, seal(one.content)) for one in ones}
            if kind == FILE:
                self._want_file(owner, path, ones[0] if ones else None, known)
            else:
                self._want_parts(owner, path, ones, known, may_go=Entry(path, EMPTY) not in old)
        self._records[owner] = old, new | self._found_empty(old, new)

    @property
    def changes(self) -> list[Change]:
        """Without the records, which may lag after a merge though every file is right."""
        return [
            Change("create" if self._before[path] is None else "remove" if data is None else "edit", path)
            for path, data in sorted(self._after.items())
            if data != self._before[path]
        ]

    def apply(self) -> None:
        """While files are being written the record knows both versions of each, so a kill costs nothing."""
        if self.conflicts:
            raise Problem(f"nothing was changed.\n{as_text(each.finding() for each in self.conflicts)}")
        paths = [change.path for change in self.changes]
        for path in paths:
            self._check(path)
        for folder in {dirname(path) for path in paths}:
            self._sweep(folder)
        if paths:
            self._write_records({owner: old | new for owner, (old, new) in self._records.items()})
        for path in sorted(paths, key=self._order):
            self._write(path, self._after[path])
        self._write_records({owner: new for owner, (_, new) in self._records.items()})

    def _add(self, pieces: dict[str, Wanted], one: Wanted) -> None:
        """Links may lead several paths to one file, which then gets each piece once."""
        if not f"{one.path}{one.source}".isprintable():
            raise Problem(f"{one.source!r} has a control character in its name. Rename it.")
        if one.kind == PART:
            one = one._replace(content=trimmed(str(one.content)))
            if MARK.search(str(one.content)):
                raise Problem(f"{one.source} has a line that is one of nosayso's marks. Indent it, or delete it.")
        other = pieces.setdefault(one.source if one.kind == PART else "", one)
        if other.content != one.content:
            raise Problem(f"{other.path} and {one.path} are one file, wanted in two forms. Rename or unlink one.")

    def _want_file(self, owner: str, path: str, one: Wanted | None, known: set[Entry]) -> None:
        data, content = self.read(path), one.content if one else None
        if data is not None:
            seals, now, goal = {entry.seal for entry in known}, seal(data), content is not None and seal(content)
            if now == goal:
                return
            if now not in seals:
                entry = Entry(path, FILE, one.source if one else min(known).source)
                self._refuse(Conflict(owner, entry, data, is_edit=bool(known), is_source_kept=goal in seals))
                return
            if isinstance(content, str) and data.partition(b"\n")[0].endswith(b"\r"):
                content = content.replace("\r\n", "\n").replace("\n", "\r\n")
        self.put(path, content, bool(one and one.executable))

    def _want_parts(self, owner: str, path: str, ones: list[Wanted], known: set[Entry], may_go: bool) -> None:
        region = Region(self.text(path), owner, path)
        seals = {(entry.source, entry.seal) for entry in known}
        goals = {one.source: seal(one.content) for one in ones}
        edited = [
            Conflict(owner, Entry(path, PART, source), text, line, is_source_kept=(source, goals.get(source)) in seals)
            for source, text, line in region.parts
            if seal(text) != goals.get(source) and (source, seal(text)) not in seals
        ]
        for conflict in edited:
            self._refuse(conflict)
        if not edited and (ones or region.span):
            text = region.holding([Part(one.source, str(one.content)) for one in ones])
            self.put(path, None if may_go and not text else text)

    def _refuse(self, conflict: Conflict) -> None:
        is_listing = conflict.entry.source == f"{self.place.ours}/{conflict.owner}"
        self.conflicts.append(conflict._replace(is_listing=is_listing))

    def _found_empty(self, old: set[Entry], new: set[Entry]) -> set[Entry]:
        """The empty files and folders that we write in. They were there before us, and stay after us."""
        paths = {entry.path for entry in new}
        folders = {folder for start in set(map(dirname, paths)) for folder in _upward(start)}
        empty = {path for path in paths if self._before[path] == b"" != self._after.get(path, b"")}
        for folder in folders:
            with suppress(OSError), os.scandir(self.place.file(folder)) as entries:
                empty |= set() if any(entries) else {folder}
        empty -= {folder for entry in old if entry.kind != EMPTY for folder in _upward(entry.path)}
        kept = {entry for entry in old if entry.kind == EMPTY and (entry.path in paths or entry.path in folders)}
        return kept | {Entry(path, EMPTY) for path in empty}

    def _record(self, owner: str) -> str:
        return self.place.real(f"{self.place.ours}/generated/{owner}.tsv")

    def _order(self, path: str) -> tuple[bool, bool]:
        return not path.startswith(f"{self.place.ours}/"), self._after[path] is not None

    def _check(self, path: str) -> None:
        file = self.place.file(path)
        if state.read(file) != self._before[path]:
            raise Problem(f"{path} has just been changed by something else, so nothing was changed. Try again.")
        if self._before[path] is not None and not os.access(file, os.W_OK):
            raise Problem(f"{path} is read-only, so nothing was changed. Make it writable and try again.")

    def _sweep(self, folder: str) -> None:
        """Removes the drafts that a killed run has left."""
        with suppress(FileNotFoundError):
            for name in (name for name in os.listdir(self.place.file(folder)) if name.endswith(state.DRAFT)):
                os.unlink(os.path.join(self.place.file(folder), name))

    def _write_records(self, records: dict[str, set[Entry]]) -> None:
        for owner, entries in records.items():
            path = self._record(owner)
            if entries == record.parse(state.read(self.place.file(path)), path):
                continue
            folder = dirname(path)
            self._sweep(folder)
            self._write(path, record.dump(entries))
            if self.place.project and os.path.isdir(self.place.file(folder)):
                is_needed = any(name.endswith(".tsv") for name in os.listdir(self.place.file(folder)))
                self._write(f"{folder}/.gitattributes", record.ATTRIBUTES if is_needed else None)

    def _write(self, path: str, data: bytes | None) -> None:
        file = self.place.file(path)
        if data is not None:
            os.makedirs(os.path.dirname(file), exist_ok=True)
            write_whole(file, data, 0o777 if path in self._executable else 0o666)
            return
        os.unlink(file)
        with suppress(OSError):  # The first folder that holds something else ends it.
            for folder in _upward(dirname(path)):
                was_there = any(Entry(folder, EMPTY) in old for old, _ in self._records.values())
                if was_there or os.path.samefile(self.place.file(folder), os.curdir):
                    break
                os.rmdir(self.place.file(folder))


def _upward(path: str) -> Iterable[str]:
    while path != dirname(path):
        yield path
        path = dirname(path)
