"""Keeps a project's state within bounds of age and size."""

from __future__ import annotations

import os
import time

from nosayso.kernel import state
from nosayso.kernel.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.project import Project

DAY = 86_400
LEDGER_DAYS, LEDGER_BYTES = 90, 200 << 20
SNAPSHOT_DAYS, SNAPSHOT_BYTES = 14, 1 << 30


def prune_daily(project: Project) -> None:
    """The oldest goes first, and nothing that was written in the last day."""
    now, mark = time.time(), project.state("pruned")
    if os.path.exists(mark) and abs(now - os.path.getmtime(mark)) < DAY:
        return
    state.write(mark, b"")
    size, wanted = 0, set()
    for ledger in Ledger.all_of(project):
        size, age = size + ledger.size(), now - ledger.last_written()
        if age > LEDGER_DAYS * DAY or (size > LEDGER_BYTES and age > DAY):
            import shutil

            shutil.rmtree(ledger.folder, ignore_errors=True)
        elif age < SNAPSHOT_DAYS * DAY:
            wanted |= _blobs_named_in(ledger.folder)
    _sweep(project.state("objects"), wanted, now)


def _blobs_named_in(folder: str) -> set[str]:
    import re

    documents = (state.read(os.path.join(folder, name)) or b"" for name in os.listdir(folder) if name.endswith(".json"))
    return {blob.decode() for data in documents for blob in re.findall(rb'"\d{6} ([0-9a-f]+)"', data)}


def _sweep(folder: str, wanted: set[str], now: float) -> None:
    size = 0
    for blob in sorted(os.scandir(folder) if os.path.isdir(folder) else [], key=lambda blob: -blob.stat().st_mtime):
        if now - blob.stat().st_mtime > DAY and (blob.name not in wanted or size > SNAPSHOT_BYTES):
            os.unlink(blob.path)
        else:
            size += blob.stat().st_size
