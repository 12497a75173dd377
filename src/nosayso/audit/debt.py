"""The committed list of findings that somebody has accepted for a while."""

from __future__ import annotations

import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from nosayso.audit.fault import Fault
from nosayso.audit.ratchet import Identity, identity, pair
from nosayso.audit.subject import Subject
from nosayso.kernel import packs, state
from nosayso.kernel.encodings import as_text
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import inside, write_whole
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.kernel.table import Table

FILE = ".nosayso/debt.toml"
USUAL_TERM = timedelta(days=90)
_HEADING = "# Findings of `nosayso audit` that are accepted until they expire.\nversion = 1\n"
_FIELDS = dict.fromkeys(("rule", "path", "symbol", "id", "reason", "owner", "expires"), "")
_REQUIRED = ("rule", "id", "reason", "owner", "expires")
_OPENING = re.compile(r"(?im)^(?:[ \t]*#.*\n)*+[ \t]*\[\[[ \t]*debt[ \t]*\]\]")
"""With the comments above it, which go when the entry does."""


class Entry(NamedTuple):
    rule: str
    path: str
    symbol: str
    id: str
    reason: str
    owner: str
    expires: date
    line: int = 0

    @property
    def identity(self) -> Identity:
        kind, _, code = self.id.partition("-")
        return Identity(kind, code, self.path, self.symbol)

    @property
    def title(self) -> str:
        return f"`{self.rule}`" + (f" in {self.path}" if self.path else "")


class _Row(Table):
    """One `[[debt]]`, which has no name to be found by."""

    start = 1

    def line(self, key: str) -> int:
        return self.start


def file_of(project: Project) -> str:
    return os.path.join(project.root, *FILE.split("/"))


def load(subject: Subject) -> list[Entry]:
    """The list of a commit counts as empty if it is broken, so that it can be mended."""
    if subject.is_commit:
        with suppress(Problem, tomllib.TOMLDecodeError):
            return _entries(FILE, tomllib.loads(subject.text(FILE)), subject.text(FILE))
        return []
    return listed(subject.project)


def listed(project: Project) -> list[Entry]:
    """In the working tree."""
    file = file_of(project)
    return _entries(file, packs.parse(file), as_text(state.read(file) or b""))


def settle(
    found: Sequence[Fault], entries: Sequence[Entry], earlier: Sequence[Entry], subject: Subject
) -> tuple[list[Fault], list[Entry]]:
    """The faults with their standing, and the entries that stand for none.

    An entry that the base had goes to a fault that the base had, or else a copy of that fault could take it.
    """
    faults, spare = list(found), list(entries)
    rules, known = {entry.rule for entry in entries}, {entry.id for entry in earlier}
    waiting = {
        at: identity(fault, subject)._replace(around="") for at, fault in enumerate(found) if fault.rule in rules
    }
    for is_old, of_base in ((True, True), (False, False), (True, False)):
        places = [at for at in waiting if (found[at].standing != "new") == is_old]
        offered = [entry for entry in spare if entry.id in known or not of_base]
        pairs = pair([waiting[at] for at in places], [entry.identity for entry in offered])
        for at in (places[place] for place in pairs):
            faults[at] = found[at]._replace(standing="worse" if found[at].standing == "worse" else "accepted")
            del waiting[at]
        used = {offered[at] for at in pairs.values()}
        spare = [entry for entry in spare if entry not in used]
    return faults, spare


def faults(entries: Sequence[Entry], stale: Sequence[Entry], earlier: Sequence[Entry] | None) -> Iterator[Fault]:
    """`earlier` is the list of the base, if there is one."""
    before, today, unneeded = Counter((one.id, one.expires) for one in earlier or ()), date.today(), set(stale)
    latest = {one.id: one.expires for one in sorted(earlier or (), key=lambda one: one.expires)}
    for entry in entries:
        before[entry.id, entry.expires] -= 1
        is_sooner = entry.expires < latest.get(entry.id, date.min)
        if entry in unneeded:
            message = f"{entry.title} is mended. `nosayso repair --audit` drops its entry."
            yield Fault("debt-stale", message, FILE, entry.line, dimension="debt", action="note")
        elif entry.expires < today:
            message = f"{entry.title} was accepted until {entry.expires} ({entry.owner}: {entry.reason}). Mend it."
            yield Fault("debt-expired", message, FILE, entry.line, dimension="debt")
        elif earlier is not None and before[entry.id, entry.expires] < 0 and not is_sooner:
            message = f"{entry.title} is newly accepted until {entry.expires} ({entry.owner}: {entry.reason})."
            yield Fault("debt-grew", message, FILE, entry.line, dimension="debt", action="warn")


def entries_for(found: Sequence[Fault], subject: Subject, reason: str, owner: str | None, until: date) -> list[Entry]:
    """One for each of the faults that fail the audit."""
    owner = (owner or subject.workspace.git.text("config", "user.name")).strip()
    if not reason.strip():
        raise Problem('debt needs a reason, as in --accept "Goes with the old importer".')
    if not owner:
        raise Problem("debt needs an owner, and git has no user.name. Pass --owner NAME.")
    if until < date.today():
        raise Problem(f"--until {until} is past. Give a day to come.")
    failing = ((fault.rule, identity(fault, subject)) for fault in found if fault.blocks and fault.dimension != "debt")
    return [
        Entry(rule, one.path, one.symbol, f"{one.kind}-{one.code}".strip("-"), reason, owner, until)
        for rule, one in failing
    ]


def rewrite(project: Project, dropped: Sequence[Entry], added: Sequence[Entry]) -> None:
    """Leaves the other entries as they were written."""
    import tomlkit

    file = inside(project, FILE)
    data = state.read(str(file)) or _HEADING.encode()
    text, lines = as_text(data), {entry.line for entry in dropped}
    cuts = [found.start() for found in _OPENING.finditer(text)]
    pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    kept = "".join(piece for piece, line in zip(pieces, [0, *_lines(text)], strict=True) if line not in lines)
    new = (tomlkit.dumps({key: getattr(one, key) for key in _FIELDS if getattr(one, key)}) for one in added)
    text = kept.rstrip("\n") + "\n" + "".join(f"\n[[debt]]\n{table}" for table in new)
    file.parent.mkdir(exist_ok=True)
    write_whole(file.resolve(), text.replace("\n", "\r\n" if b"\r\n" in data else "\n").encode())


def _entries(file: str, content: Json, text: str) -> list[Entry]:
    top = Table(file, content)
    rows, lines = top.read_file({"debt": []})["debt"], _lines(text)
    if len(rows) != len(lines):
        top.fail("debt", "each entry must be a table, headed [[debt]]")
    return [_entry(file, row, line) for row, line in zip(rows, lines, strict=True)]


def _entry(file: str, row: Mapping[str, object], line: int) -> Entry:
    table = _Row(file, {key: str(v)[:10] if isinstance(v, date) else v for key, v in row.items()}, "[debt]")
    table.start = line
    values = {key: value.strip() for key, value in table.read(_FIELDS).items()}
    for key in (key for key in _REQUIRED if not values[key]):
        table.fail(key, f"this entry needs `{key}`", "`nosayso audit --accept` writes whole entries.")
    try:
        expires = date.fromisoformat(values["expires"])
    except ValueError:
        table.fail("expires", "`expires` must be a date, such as 2030-01-31")
    path = values["path"].replace("\\", "/").removeprefix("./")
    return Entry(**values, line=line)._replace(id=values["id"].lower(), path=path, expires=expires)


def _lines(text: str) -> list[int]:
    """Where each entry begins."""
    return [number for number, line in enumerate(text.split("\n"), 1) if _OPENING.match(line)]
