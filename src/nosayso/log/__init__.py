"""Views of a ledger: the list of runs, one run's story, and its four lanes of evidence."""

from __future__ import annotations

import os

from nosayso.kernel import clock
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project

SOURCES = {"run": "run by nosayso", "cache": "passed earlier on this tree", "agent": "agent-run", "refused": "not run"}
LOOP_RUNS = "loop-runs"
"""Those of loops' agents. They worked in other trees, so no hand-off, review or alert is drawn from them."""


def every_run(project: Project) -> list[Ledger]:
    return [Ledger(folder) for folder in stamps(project)]


def stamps(project: Project) -> dict[str, tuple[float, int]]:
    """By each run's folder, when its ledger was last written and its size. The latest is first."""
    found = []
    for shelf in filter(os.path.isdir, map(project.state, ("runs", LOOP_RUNS))):
        for name in os.listdir(shelf):
            try:
                info = os.stat(f"{shelf}{os.sep}{name}{os.sep}ledger.jsonl")
                found.append(((info.st_mtime, info.st_size), f"{shelf}{os.sep}{name}"))
            except OSError:
                lost = Ledger(os.path.join(shelf, name))
                found.append(((lost.last_written(), 0), lost.folder))
    return {
        folder: stamp for stamp, folder in sorted(found, key=lambda one: (clock.order(one[0][0]), one), reverse=True)
    }


def ends_turn(verdict: Json) -> bool:
    return verdict.get("on", "stop") == "stop" and not verdict.get("actor")


def find_run(project: Project, name: str) -> Ledger:
    """By the beginning of its id, or "last"."""
    ledgers = every_run(project)
    found = ledgers[:1] if name == "last" else [ledger for ledger in ledgers if ledger.name.startswith(name)]
    found = [ledger for ledger in found if ledger.name == name] or found
    if len(found) != 1:
        problem = f"{len(found)} runs begin with `{name}`" if found else f"there is no run `{name}`"
        raise Problem(f"{problem} in {project.root}. `nosayso log` lists them.")
    return found[0]
