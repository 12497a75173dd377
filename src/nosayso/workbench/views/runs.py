"""The list of runs, and at `/runs/ID` one run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache, partial

from nosayso.kernel import waiver
from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.log.index import Index, Summary, faults_of
from nosayso.workbench.run import Telling, advice, changes
from nosayso.workbench.run.evidence import picture
from nosayso.workbench.run.turns import Turn
from nosayso.workbench.visit import Missing, Visit

STANDINGS = ("working", "passed", "blocked", "failed", "unchecked", "undone", "damaged")


def page(visit: Visit) -> Json:
    return _one(visit) if visit.part else _every(visit)


def standings(visit: Visit) -> list[tuple[Summary, str]]:
    """Each run with its standing, the latest first."""
    runs = visit.runs()
    damage = visit.slow("damage", visit.sweep(Index.of(visit.project).damage)) or {}
    return [(run, "damaged" if run.folder in damage else run.standing) for run in runs]


def stopped(runs: Iterable[Summary]) -> list[tuple[Summary, waiver.Block]]:
    """The calls of these runs that the person can still allow, and has not."""
    by_folder = {run.folder: run for run in runs}
    pairs = ((by_folder[block.run], block) for block in waiver.recent() if block.run in by_folder)
    return [(run, block) for run, block in pairs if block.call not in run.allowed]


def _every(visit: Visit) -> Json:
    every, words, wanted = standings(visit), visit.query.get("q", "").casefold().split(), visit.query.get("show")
    found = [(run, standing) for run, standing in every if not words or _has_all(run, words)]
    counts = Counter(standing for _, standing in found)
    tabs = [(name, name.capitalize(), counts[name]) for name in STANDINGS if counts[name] or name == wanted]
    return {
        "total": len(every),
        "tabs": [("", "All", len(found)), *tabs],
        "page": visit.paged([pair for pair in found if not wanted or pair[1] == wanted]),
    }


def _has_all(run: Summary, words: list[str]) -> bool:
    text = " ".join((run.id, run.agent, run.about, run.verdict, *run.rules)).casefold()
    return all(word in text for word in words)


def _one(visit: Visit) -> Json:
    ledger = _find(visit)
    telling = _told(visit.project, ledger.folder, ledger.size(), ledger.last_written())
    shown = visit.paged(telling.pages, 1, from_end=True)
    turns = telling.turns(shown.number)
    _add_changes(visit, ledger.name, turns)
    faults = visit.slow(("faults", ledger.folder), partial(faults_of, ledger))
    standing = "damaged" if faults else telling.run.summary.standing
    name = Index.of(visit.project).short(ledger.name)
    return {
        "template": "run",
        "run": telling.run,
        "turns": turns,
        "page": shown,
        "faults": faults,
        "standing": standing,
        "name": name,
        "advice": advice(standing, name),
        "stopped": [block for _, block in stopped([telling.run.summary])],
        "picture": lambda sha256: picture(visit.project, sha256) and f"/pictures/{sha256}",
    }


@lru_cache(2)
def _told(project: Project, folder: str, _size: int, _written: float) -> Telling:
    return Telling(project, Ledger(folder))


def _find(visit: Visit) -> Ledger:
    """Only among the runs that are there: the address never becomes a path."""
    index = Index.of(visit.project)
    found = [run for run in index.known if run.id == visit.part]
    if len(found := found or [run for run in index.runs() if run.id.startswith(visit.part)]) == 1:
        return Ledger(found[0].folder)
    raise Missing(f"No one run begins with `{visit.part}`. A run is kept for 90 days.")


def _add_changes(visit: Visit, run: str, turns: list[Turn]) -> None:
    kept = visit.slow("snapshots", partial(changes.latest_first, visit.project), 3) or []
    for turn in turns:
        if turn.is_end and (step := changes.step_of(kept, run, turn.began, turn.next_began)):
            turn.changes = visit.slow(("changes", step.id), partial(changes.of, visit.project, step, kept))
