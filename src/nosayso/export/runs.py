"""Ledgers and transcripts as one kind of thing: a run, with the records of it that may be exported."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from glob import escape, glob
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

from nosayso.export.fields import allowed, masked
from nosayso.kernel import git, state
from nosayso.kernel.lean import Json, digest
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.learn.history import Past
from nosayso.learn.index.projects import checkout_of
from nosayso.log import LOOP_RUNS

FORMAT = 1
FAULTS_TOLD = 10


class Run(NamedTuple):
    source: str
    project: str
    session: str
    place: str
    """Where it is on this machine, which is not exported."""
    stamp: str
    """Differs when the run has gone on."""
    records: Callable[[bool], Iterator[Json]]
    """With content or without. Each has a `kind`, a `time`, and an `id` that is the same in every export."""

    @property
    def heading(self) -> Json:
        return {"format": FORMAT, "source": self.source, "project": self.project, "session": self.session}


def of_ledgers(project: Project | None, since: float = 0) -> Iterator[Run]:
    """Those of a repository's working trees, or of all repositories."""
    if project:
        folders = [project.replace(root=str(root)).state() for root in git.worktrees(project)]
    else:
        folders = _within(state.folder("projects"))
    for folder in folders:
        ledgers = [Ledger(each) for shelf in ("runs", LOOP_RUNS) for each in _within(os.path.join(folder, shelf))]
        name = _project_name(project.root if project else next(_folders_named(ledgers), ""))
        for ledger in sorted(ledgers, key=Ledger.last_written):
            if ledger.last_written() >= since:
                stamp = f"{ledger.size()} {ledger.last_written()}"
                yield Run("ledger", name, masked(ledger.name), ledger.file, stamp, partial(_ledger_records, ledger))


def of_transcripts(sessions: Iterable[Past]) -> Iterator[Run]:
    for past in sessions:
        records = partial(_transcript_records, past)
        yield Run("transcript", _project_name(past.cwd), masked(past.id), past.files[0], past.stamp(), records)


def _within(folder: str) -> list[str]:
    return sorted(map(os.path.dirname, glob(os.path.join(escape(folder), "*", ""))))


def _project_name(folder: str) -> str:
    return masked(os.path.basename(checkout_of(folder)))


def _folders_named(ledgers: Iterable[Ledger]) -> Iterator[str]:
    """The state of a working tree does not say whose it is, but its events do."""
    for ledger in ledgers:
        with suppress(OSError):
            yield from (str(record["cwd"]) for record in islice(ledger.records(), 1) if "cwd" in record)


def _ledger_records(ledger: Ledger, content: bool) -> Iterator[Json]:
    """What can be read of it, and then one record of the kind `damaged` if that is not all."""
    of_chain, faults, time = list[str](), list[str](), 0.0
    try:
        for record in ledger.checked(of_chain):
            kept = allowed(record, content)
            if "kind" in kept and 0 < kept.get("time", 0) < 1e10:
                time = kept["time"]
                yield {"id": sha256(record["hash"].encode("utf-8", "surrogatepass")).hexdigest()[:16], **kept}
            elif len(faults) < FAULTS_TOLD:
                faults.append(f"record {record['seq']} has no kind or no time")
        faults = (of_chain or faults)[:FAULTS_TOLD]
    except OSError as error:
        faults = [f"it cannot be read: {error.strerror}"]
    if faults:
        name = digest(f"{ledger.folder} {faults}")[:16]
        yield {"id": name, "time": time or ledger.last_written(), "kind": "damaged", "faults": faults}


def _transcript_records(past: Past, content: bool) -> Iterator[Json]:
    """An id rests on the event's row, since a subagent's events may later come between it and the one before."""
    place, in_row = "", Counter[str]()
    for event in past.stream():
        if place != event.place:
            place, in_row = event.place, Counter()
        in_row[event.kind] += 1
        row = f"{os.path.basename(place)} {event.kind} {event.call or in_row[event.kind]}"
        fields = {key: value for key, value in vars(event).items() if value or key == "status"}
        fields |= {"time": event.time or past.start, "edits": [edit.fields() for edit in event.edits]}
        if event.kind == "start" and past.skipped:
            fields["unread"] = past.skipped
        elif event.kind == "result":  # It would repeat its call.
            fields |= dict.fromkeys(("text", "paths", "edits", "given", "search", "remark"))
        yield {"id": digest(f"{past.agent} {past.id} {row}")[:16], **allowed(fields, content)}
