"""The inbox as one list, and the way to close an item of it."""

from __future__ import annotations

import time
from collections.abc import Sequence

from nosayso.inbox import commits, runs, store
from nosayso.inbox.store import Item
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import worktrees
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.parallel import Pace
from nosayso.kernel.project import Project
from nosayso.work import mended


def waiting(project: Project, pace: Pace = iter) -> list[Item]:
    """The oldest first. It needs no right to write."""
    trees = [project.replace(root=str(root)) for root in worktrees(project)]
    passes = {tree.root: mended.passes(tree) for tree in trees}
    ledgers = [(ledger, passes[tree.root]) for tree in trees for ledger in Ledger.all_of(tree)]
    found = [*commits.items(project), *(Item(**fields) for fields in store.read(project, "alerts"))]
    found += [item for ledger, passed in pace(ledgers) for item in runs.items(ledger, passed)]
    by_id = {item.id: item for item in found if not store.has(project, "resolved", item.id)}
    return sorted(by_id.values(), key=lambda item: item.time)


def resolved(project: Project) -> list[Item]:
    return sorted((Item(**fields) for fields in store.read(project, "resolved")), key=lambda item: item.resolved)


def find(items: Sequence[Item], name: str) -> Item:
    """By the beginning of its id, or of its commit's."""
    start = name.strip().lower()
    found = [item for item in items if start and (item.id.startswith(start) or item.commit.startswith(start))]
    if len(found) != 1:
        problem = f"{len(found)} items begin with `{name}`" if found else f"no item `{name}` is waiting"
        raise Problem(f"{problem}. `nosayso inbox` lists them.")
    return found[0]


def resolve(project: Project, item: Item, note: str = "") -> Item:
    """For a commit this says that a person has reviewed it, so the caller must know that one is asking."""
    closed = item.replace(resolved=time.time(), note=note)
    store.put(project, "resolved", item.id, closed.fields())
    store.drop(project, "alerts", item.id)
    return closed
