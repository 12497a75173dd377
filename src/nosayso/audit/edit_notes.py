"""What a session has been told of its edits, and what waits to be told with an edit's result."""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.finding import Finding, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from nosayso.kernel.ledger import Ledger

KEPT = 500


class Notes:
    def __init__(self, ledger: Ledger) -> None:
        self._file = os.path.join(ledger.folder, "edits.json")
        kept = state.load(self._file)
        self.told: list[str] = kept.get("told", [])
        self._held = [Finding(**fields) for fields in kept.get("held", ())]

    def add(self, keys: Iterable[str], held: Sequence[Finding]) -> None:
        state.save(self._file, {"told": [*self.told, *keys][-KEPT:], "held": [*self._held, *held]})

    def take_held(self) -> Verdict:
        if self._held:
            state.save(self._file, {"told": self.told})
        return Verdict(tuple(self._held))
