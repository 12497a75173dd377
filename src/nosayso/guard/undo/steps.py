"""What can be taken back: a turn, a call or an earlier undo, as the entries of the paths that it changed."""

from __future__ import annotations

import os

from nosayso.guard.undo.walk import within
from nosayso.kernel import state
from nosayso.kernel.clock import order
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Record, digest
from nosayso.kernel.prune import note_growth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from nosayso.kernel.project import Project


class Step(Record):
    kind: str
    """turn, call or undo."""
    run: str
    about: str
    top: str
    began: float
    ended: float
    changes: dict[str, Sequence[str]]
    """By path: its entry before and after. "" is no file."""
    refs: dict[str, Sequence[str]]
    others: Sequence[str] = ()
    """The changed paths in which somebody else is known to have had a hand."""
    undoes: str = ""
    """The step that an undo took back, once it has come to its end."""
    whole: bool = False
    """It was not limited to some paths."""

    @property
    def id(self) -> str:
        return digest(f"{self.kind} {self.run} {self.began}")[:8]

    @property
    def own(self) -> list[str]:
        return sorted(self.changes.keys() - set(self.others))

    def touches(self, paths: Collection[str]) -> bool:
        return any(within(path, paths) for path in self.changes)


def save(project: Project, step: Step) -> None:
    """A step that changed nothing is not kept."""
    file = project.state("snapshots", f"{step.id}.step")
    if step.changes or step.refs or step.undoes:
        state.save(file, step.fields())
        note_growth(project, os.path.getsize(file))
    elif os.path.exists(file):
        os.unlink(file)


def load(project: Project, step_id: str) -> Step | None:
    fields = state.load(project.state("snapshots", f"{step_id}.step"))
    return Step(**fields) if fields else None


def saved(project: Project) -> list[Step]:
    folder = project.state("snapshots")
    names = [name for name in os.listdir(folder) if name.endswith(".step")] if os.path.isdir(folder) else []
    return [step for name in names if (step := load(project, name.removesuffix(".step")))]


def latest_first(steps: Iterable[Step]) -> list[Step]:
    return sorted(steps, key=lambda step: (order(step.ended), -step.began), reverse=True)


def undos(steps: Sequence[Step]) -> dict[str, list[Step]]:
    """By a step's id, the undos of it that stand. `steps` has the latest first."""
    ended = {step.id: step.ended for step in steps}
    found: dict[str, list[Step]] = {step.id: [] for step in steps}
    for step in steps:
        is_current = step.undoes in ended and order(ended[step.undoes]) <= order(step.ended)  # A turn may have gone on.
        if is_current and not is_undone(found[step.id]):
            found[step.undoes].append(step)
    return found


def is_undone(its_undos: Sequence[Step]) -> bool:
    return any(undo.whole for undo in its_undos)


def last_turn(steps: Sequence[Step], paths: Collection[str] = (), anybodys: bool = False) -> Step:
    """The latest turn with a change of the agent's that still stands, anywhere or in `paths`."""
    standing = undos(steps)
    for step in steps:
        if step.kind == "turn" and not is_undone(standing[step.id]):
            changed = set(step.changes if anybodys else step.own).difference(*(u.changes for u in standing[step.id]))
            if any(within(path, paths) for path in changed) if paths else changed or step.refs:
                return step
    what = " or ".join(sorted(path or "anything" for path in paths)) or "anything"
    raise Problem(f"there is no turn to undo in which an agent changed {what}. See `nosayso undo --list`.")


def calls_in(turn: Step, steps: Sequence[Step]) -> list[Step]:
    later = [step for step in steps if step.run == turn.run and step.began >= turn.began and step is not turn]
    next_turn = min((step.began for step in later if step.kind == "turn"), default=float("inf"))
    return [step for step in later if step.kind == "call" and step.began < next_turn]
