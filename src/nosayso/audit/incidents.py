"""What the ledgers of recent runs hold against their agents."""

from __future__ import annotations

import os
from typing import NamedTuple

from nosayso.audit.fault import Fault
from nosayso.graph.store import Store
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import PERSON, Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.tree import stamp_of
from nosayso.log import ends_turn

RECENT = 20
CLAIMS = ("false-claim", "unproven-claim")


class Incident(NamedTuple):
    rule: str
    message: str
    line: int
    """In the ledger."""
    time: float
    ended: bool
    """The turn ended with it. Otherwise the call was refused, or the agent was sent back."""


def faults(project: Project, since: float, of_claims: bool) -> list[Fault] | None:
    """An incident is new if it ended a turn after the base, and no stop has passed since. The rest is history."""
    runs = _read(project)
    settled = max([since, *(run["passed"] for run in runs.values())])
    found = []
    for ledger, run in runs.items():
        more = f"See `nosayso log {ledger.name[:8]}`."
        for one in (one for row in run["incidents"] if ((one := Incident(*row)).rule in CLAIMS) == of_claims):
            is_open = one.ended and one.time > settled
            fault = Fault(one.rule, f"{one.message}. {more}", ledger.file, one.line, f"{ledger.name} {one.time}")
            found.append(fault._replace(standing="new" if is_open else "old", action="stop" if of_claims else "warn"))
        if run["damage"] and not of_claims:
            line = next((int(word) for word in run["damage"].split()[1:2] if word.isdigit()), 0)
            fault = Fault(
                "ledger-damaged", f"this run's record is damaged: {run['damage']}.", ledger.file, line, ledger.name
            )
            found.append(fault._replace(standing="new" if ledger.last_written() >= since else "old"))
    return found if runs else None


def _read(project: Project) -> dict[Ledger, Json]:
    """A ledger is read again only when it has changed."""
    store = Store(project, "runs")
    known = store.load("incidents")
    ledgers = [one for one in Ledger.all_of(project) if one.name != PERSON and one.size()][:RECENT]
    stamps = {ledger: f"{ledger.name} {stamp_of(os.stat(ledger.file))}" for ledger in ledgers}
    runs = {ledger: known.get(stamp) or _summary(ledger) for ledger, stamp in stamps.items()}
    if known.keys() != set(stamps.values()):
        store.save("incidents", {stamps[ledger]: run for ledger, run in runs.items()})
    return runs


def _summary(ledger: Ledger) -> Json:
    incidents, passed = [], 0.0
    for record in (record for record in ledger.records() if record["kind"] == "verdict"):
        ended = ends_turn(record) and not record.get("blocked")
        passed = record["time"] if ended and record.get("outcome") == "passed" and record.get("receipt") else passed
        for finding in record.get("findings", ()):
            if finding["outcome"] == "failed" or finding["rule"] in CLAIMS or finding["action"] == "stop":
                said = one_line(finding.get("brief") or finding["message"]).rstrip(".")
                told = f"{'a turn ended with' if ended else 'the agent was told'}: {said}"
                incidents.append(Incident(finding["rule"], told, record["seq"], record["time"], ended)[:])
    return {"incidents": incidents, "passed": passed, "damage": next(iter(ledger.verify()), "")}
