"""The snapshot at the start of a turn or of a call. It waits in the state folder for that turn or call to end."""

from __future__ import annotations

import os

from nosayso.guard import places
from nosayso.guard.undo import MARK_FILE, baseline, snapshot_file, tree_seen
from nosayso.guard.undo.entries import is_held
from nosayso.guard.undo.snapshot import Snapshot, compacted, take
from nosayso.guard.undo.walk import within
from nosayso.kernel import clock, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Record
from nosayso.kernel.prune import note_growth, prune_if_due
from nosayso.kernel.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.event import Event
    from nosayso.kernel.ledger import Ledger
    from nosayso.kernel.project import Project
    from nosayso.kernel.session import Session

ABOUT_KEPT = 200
LONGEST_RECORD = 1 << 17
"""A call is in the ledger before it is snapshotted, no further back than this."""


class Opening(Record):
    kind: str
    """turn or call."""
    about: str
    """The prompt or the command."""
    offset: int
    """Its calls are in the ledger from here on."""
    snapshot: Snapshot
    call: str = ""


def lock(project: Project) -> state.Lock:
    return state.Lock(project.state("snapshots.lock"), wait=25)


def load(project: Project, file: str) -> Opening | None:
    try:
        if not (fields := state.load(file)):
            return None
        snapshot = Snapshot(**fields.pop("snapshot"))
        baseline.load(project, *snapshot.baseline)
    except Problem:  # A damaged snapshot must not keep new ones from being taken.
        return None
    return Opening(snapshot=snapshot, **fields)


def waiting(project: Project, prefix: str = "") -> list[str]:
    """The files of the snapshots that wait, the oldest first."""
    folder = project.state("snapshots")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    files = [os.path.join(folder, name) for name in names if name.startswith(prefix) and name.endswith(".open")]
    return sorted(files, key=lambda file: clock.order(os.path.getmtime(file)))


def save_mark(ledger: Ledger, tree: str, offset: int) -> None:
    """The turn is accounted for while `work` sees this tree, or no call follows this offset in the ledger."""
    state.save(os.path.join(ledger.folder, MARK_FILE), {"tree": tree, "offset": offset})


def open_turn(event: Event, session: Session) -> None:
    project, ledger = session.project, session.ledger
    with lock(project):
        snapshot = compacted(project, take(project, _latest(project), event.time))
        offset = ledger.size() if event.kind == "prompt" else max(0, ledger.size() - LONGEST_RECORD)
        _save(project, snapshot_file(project, ledger), Opening("turn", _about(event), offset, snapshot))
        save_mark(ledger, tree_seen(ledger), offset)
        prune_if_due(project)


def open_call(event: Event, session: Session, threatened: Sequence[str]) -> list[str]:
    project, ledger = session.project, session.ledger
    top = project.top or project.root
    inside, outside = _place(top, threatened)
    with lock(project):
        turn = load(project, turn_file := snapshot_file(project, ledger))
        snapshot = take(project, turn.snapshot if turn else _latest(project), event.time, inside)
        call = Opening("call", _about(event), max(0, ledger.size() - LONGEST_RECORD), snapshot, event.call)
        _save(project, snapshot_file(project, ledger, event.call), call)
        if not turn:
            _save(project, turn_file, call.replace(kind="turn", call=""))
            save_mark(ledger, "", call.offset)
        elif threatened and (widened := _widen(project, turn.snapshot, snapshot)):
            _save(project, turn_file, turn.replace(snapshot=widened))
        prune_if_due(project)
    missed = _missed(snapshot, inside)
    if top != project.root and within(".git", inside):  # Without it, a project in a subfolder has another top.
        missed = sorted({*missed, ".git"})
    return outside + [os.path.join(top, *path.split("/")) for path in missed]


def _widen(project: Project, turn: Snapshot, call: Snapshot) -> Snapshot | None:
    """What the turn's own snapshot could not hold goes back to how it was when it was first threatened."""
    held = set(turn.held)
    new = {path for path in call.held if not within(path, held)}
    added = {p: file for p, file in call.files.items() if within(p, new) and not within(p, held)} if new else {}
    added = {path: added[path] for path in added.keys() - turn.over(project, added)}
    untouched = [p for p, (entry, stamp) in turn.files.items() if not is_held(entry) and stamp in call.files.get(p, ())]
    large = {path: call.files[path] for path in untouched if is_held(call.files[path][0])}
    if not (new or large) and set(call.threatened) <= set(turn.threatened):
        return None
    threatened = sorted({*turn.threatened, *call.threatened})
    return turn.replace(files=turn.files | added | large, held=sorted(held | new), threatened=threatened)


def _place(top: str, threatened: Sequence[str]) -> tuple[set[str], list[str]]:
    """The paths in the working tree, from its top, and the others. A link stands for itself and for its target."""
    inside, outside = set(), []
    for path in dict.fromkeys(path for path in threatened if "\0" not in path):
        itself = os.path.normpath(places.real(path))
        inside |= {places.from_top(itself, top), places.from_top(os.path.realpath(path), top)}
        if places.from_top(itself, top) is None and os.path.lexists(path):
            outside.append(path)
            inside |= {""} if places.from_top(top, itself) is not None else set()
    return {path for path in inside if path is not None}, outside


def _missed(snapshot: Snapshot, threatened: set[str]) -> list[str]:
    if not threatened:
        return []
    unseen, held = set(snapshot.unseen), set(snapshot.held)
    passed = {path for path in unseen if within(path, threatened)} | {p for p in threatened if within(p, unseen)}
    lost = [path for path, (entry, _) in snapshot.files.items() if not is_held(entry) and within(path, threatened)]
    return sorted([*(path for path in passed if not within(path, held)), *lost])


def _latest(project: Project) -> Snapshot | None:
    """Any snapshot spares reading the files that have not been touched since."""
    return next((opening.snapshot for file in waiting(project)[-1:] if (opening := load(project, file))), None)


def _about(event: Event) -> str:
    return redact((event.text or " ".join([event.tool, *event.paths]))[: 10 * ABOUT_KEPT])[:ABOUT_KEPT]


def _save(project: Project, file: str, opening: Opening) -> None:
    state.save(file, opening.fields())
    note_growth(project, os.path.getsize(file))
