"""A person's leave for one call that was stopped. It keeps honest agents on course, and is no security boundary."""

from __future__ import annotations

import os

from nosayso.kernel import clock, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Record, digest, to_json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Finding

ID_LENGTH = 4
GOOD_FOR, LISTED_FOR = 3600, 86_400
"""Seconds."""


class Block(Record):
    seal: str
    """Of the call, its folder and the rules that stopped it."""
    time: float
    run: str
    """The folder of the ledger."""
    call: str
    folder: str
    command: str
    rules: Sequence[str]
    reasons: Sequence[str]

    @property
    def id(self) -> str:
        return self.seal[:ID_LENGTH]

    @classmethod
    def of(cls, event: Event, ledger: Ledger, stops: Sequence[Finding]) -> Block:
        rules = sorted({finding.rule for finding in stops})
        seal = digest(to_json([event.action, event.cwd, event.text, event.paths, event.given, rules]))
        command = one_line(redact(event.text[:2000] or " ".join((event.tool, *event.paths[:5]))), 500)
        return cls(
            seal,
            event.time,
            ledger.folder,
            event.call,
            event.cwd,
            command,
            rules,
            [finding.message for finding in stops],
        )

    def offer(self) -> None:
        """Lets `nosayso allow` find it."""
        for name in _names():
            try:
                if clock.age(os.path.getmtime(file := state.folder("blocks", name))) > LISTED_FOR:
                    os.unlink(file)
            except OSError:  # Another session has just renamed it, used it or, on Windows, opened it.
                pass
        state.save(state.folder("blocks", f"{self.seal[:16]}.json"), self.fields())

    def allow(self, wrong: bool, why: str) -> None:
        Ledger(self.run).append(
            "allow", {"of": self.call, "id": self.id, "rules": self.rules, "wrong": wrong, "text": why}
        )
        state.write(self._leave, b"")

    def use_leave(self) -> bool:
        """Whether the person has allowed it. Of two calls at once, only one finds so."""
        try:
            given = os.path.getmtime(self._leave)
            os.unlink(self._leave)
        except OSError:
            return False
        return clock.age(given) < GOOD_FOR

    @property
    def _leave(self) -> str:
        return state.folder("blocks", f"{self.seal}.allowed")


def recent() -> list[Block]:
    """Of every project, the latest first."""
    documents = (state.load(state.folder("blocks", name)) for name in _names() if name.endswith(".json"))
    blocks = [Block(**fields) for fields in documents if fields and clock.age(fields["time"]) < LISTED_FOR]
    return sorted(blocks, key=lambda block: -block.time)


def find(name: str) -> Block:
    for block in recent():
        if block.id == name.strip().lower():
            return block
    raise Problem(f"no call was stopped with the id `{one_line(name)}` in the last day. `nosayso allow` lists them.")


def _names() -> list[str]:
    return os.listdir(state.folder("blocks")) if os.path.isdir(state.folder("blocks")) else []
