"""The alerts that a ledger gives rise to. No hook has to raise them, and one that no longer holds is gone."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from nosayso.inbox.store import Item, new_item
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.tree import stamp_of
from nosayso.work import mended, undone

OPEN = "open-findings"


def items(ledger: Ledger, passes: Mapping[str, float]) -> list[Item]:
    kept = _kept(ledger)
    found = (Item(**fields) for fields in kept["items"])
    return [item for item in found if item.kind != OPEN or not mended.settles(passes, kept.get("owed", ()), item.time)]


def _kept(ledger: Ledger) -> Json:
    """A ledger is read again only once it has changed."""
    file = os.path.join(ledger.folder, "alerts.json")
    stamp = [stamp_of(os.stat(path)) for path in (ledger.file, f"{ledger.folder}/head") if os.path.exists(path)]
    kept, spans = {}, undone.of(ledger)
    with suppress(Problem):  # If it is damaged, the ledger is read again.
        kept = state.load(file)
    if kept.get("stamp") == stamp and kept.get("undone") == spans:
        return kept
    found = [item.replace(run=ledger.name).fields() for item in _read(ledger, spans)]
    kept = {"stamp": stamp, "undone": spans, "items": found}
    if any(fields["kind"] == OPEN for fields in found):
        for record in ledger.having(b'"kind":"judged"'):
            if not (record.get("actor") or record.get("outcome") != "failed" or undone.covers(spans, record["time"])):
                kept["owed"] = record.get("owed", [])
    with suppress(OSError):  # Only speed is lost.
        state.save(file, kept)
    return kept


def _read(ledger: Ledger, spans: undone.Spans) -> Iterator[Item]:
    faults, agent, verdicts, left_open = list[str](), "", [], None
    for record in ledger.checked(faults):
        agent = agent or record.get("agent", "")
        if record["kind"] == "verdict" and not record.get("blocked"):
            verdicts.append(record)
    if faults:
        message = f"The run's record is damaged: {faults[0]}."
        yield new_item("damaged-ledger", f"{ledger.folder} {faults[0]}", message).replace(time=ledger.last_written())
        return
    for record in verdicts:
        about = {"time": record["time"], "agent": agent}
        for finding in record.get("findings", ()):
            if finding["rule"] == "skipped-hooks":
                yield new_item("skipped-hook", record["hash"], finding["message"]).replace(**about)
        is_judged = record.get("on") == "stop" and not record.get("actor") and record["outcome"] != "unchecked"
        if is_judged and not undone.covers(spans, record["time"]):
            receipt = record.get("receipt", "").partition("\n")[0]
            item = new_item(OPEN, f"{ledger.name} {receipt}", receipt.removeprefix("nosayso ✗ "))
            left_open = item.replace(**about) if receipt.startswith("nosayso ✗") else None
    if left_open:
        yield left_open
