"""What can be taken back: a turn, a call or an earlier undo, as the entries of the paths that it changed."""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.lean import Record, digest
from nosayso.kernel.prune import note_growth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.project import Project


class Step(Record):
    kind: str
    """turn, call or undo."""
    run: str
    about: str
    began: float
    ended: float
    changes: dict[str, Sequence[str]]
    """By path: its entry before and after. "" is no file."""
    refs: dict[str, Sequence[str]]
    others: Sequence[str] = ()
    """The changed paths in which somebody else is known to have had a hand."""
    undoes: str = ""
    """The step that an undo took back, if it took back the whole and came to its end."""

    @property
    def id(self) -> str:
        return digest(f"{self.kind} {self.run} {self.began}")[:6]

    @property
    def own(self) -> list[str]:
        return sorted(self.changes.keys() - set(self.others))


def save(project: Project, step: Step) -> None:
    """A step that changed nothing is not kept."""
    file = project.state("snapshots", f"{step.id}.step")
    if step.changes or step.refs or step.undoes:
        state.save(file, step.fields())
        note_growth(project, os.path.getsize(file))
    elif os.path.exists(file):
        os.unlink(file)


def saved(project: Project) -> list[Step]:
    folder = project.state("snapshots")
    names = [name for name in os.listdir(folder) if name.endswith(".step")] if os.path.isdir(folder) else []
    return [Step(**fields) for name in names if (fields := state.load(os.path.join(folder, name)))]


def undone(steps: Sequence[Step]) -> set[str]:
    """The ids of the steps that stand taken back. `steps` has the latest first."""
    ended, ids = {step.id: step.ended for step in steps}, set()
    for step in steps:
        if step.id not in ids and ended.get(step.undoes, step.ended + 1) <= step.ended:  # A turn may have gone on.
            ids.add(step.undoes)
    return ids
