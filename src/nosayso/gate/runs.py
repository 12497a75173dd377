"""The checks that the agent runs itself, each tied to the tree it ran on."""

from __future__ import annotations

import os

from nosayso.checks.sighting import sight
from nosayso.kernel import state
from nosayso.kernel.check import Tally
from nosayso.kernel.lean import Json, Record, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.check import Check
    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Outcome
    from nosayso.kernel.ledger import Ledger
    from nosayso.kernel.session import Session
    from nosayso.kernel.tree import Tree


class AgentRun(Record):
    of: str
    """The kind of check."""
    outcome: Outcome
    tree: str
    """The fingerprint that it ran on."""
    command: str = ""
    """`command_key` of the configured check that it ran whole, if it was one."""
    whole: bool = False
    counts: list[int] | None = None
    seconds: float = 0

    @property
    def tally(self) -> Tally | None:
        return Tally(*self.counts) if self.counts else None


def command_key(check: Check) -> str:
    return digest(f"{check.dir}\0{check.run}")[:12]


def note_runs(event: Event, session: Session) -> None:
    checks = session.policy.checks
    sightings = sight(event.text, event.cwd, session.project.root, checks, event.output, event.status, event.dialect)
    if not sightings:
        return
    from nosayso.kernel.tree import Workspace
    from nosayso.work.stock import load

    work = load(session.ledger)
    tree = Workspace(session.project).capture(work.seen if work else None)
    keep_tree(tree, session.ledger)
    keys = {check.name: command_key(check) for check in checks}
    for seen in sightings:
        counts = list(seen.tally.fields().values()) if seen.tally else None
        run = AgentRun(seen.kind, seen.outcome, tree.fingerprint, keys.get(seen.check, ""), seen.whole, counts)
        session.ledger.append("ran", {"call": event.call, "check": seen.check, "run": run})


def keep_tree(tree: Tree, ledger: Ledger) -> None:
    state.save(_tree_file(ledger, tree.fingerprint), tree.fields())


def tree_of(fingerprint: str, ledger: Ledger) -> Tree | None:
    from nosayso.kernel.tree import Tree

    fields: Json = state.load(_tree_file(ledger, fingerprint))
    return Tree(**fields) if fields else None


def _tree_file(ledger: Ledger, fingerprint: str) -> str:
    return os.path.join(ledger.folder, f"tree-{fingerprint}.json")
