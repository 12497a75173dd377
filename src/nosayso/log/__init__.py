"""Views of a ledger: the list of runs, one run's story, and its four lanes of evidence."""

from __future__ import annotations

from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project

LOOP_RUNS = "loop-runs"
"""Those of loops' agents. They worked in other trees, so no hand-off, review or alert is drawn from them."""


def every_run(project: Project) -> list[Ledger]:
    return sorted([*Ledger.all_of(project), *Ledger.all_of(project, LOOP_RUNS)], key=Ledger.last_written, reverse=True)


def find_run(project: Project, name: str) -> Ledger:
    """By the beginning of its id, or "last"."""
    ledgers = every_run(project)
    found = ledgers[:1] if name == "last" else [ledger for ledger in ledgers if ledger.name.startswith(name)]
    found = [ledger for ledger in found if ledger.name == name] or found
    if len(found) != 1:
        problem = f"{len(found)} runs begin with `{name}`" if found else f"there is no run `{name}`"
        raise Problem(f"{problem} in {project.root}. `nosayso log` lists them.")
    return found[0]
