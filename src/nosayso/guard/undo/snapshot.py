"""Every file and folder of a working tree as it really is, which is more than git sees."""

from __future__ import annotations

import time

from nosayso.guard.undo import baseline, refs
from nosayso.guard.undo.entries import ABSENT, Files, is_folder, is_gits, is_held
from nosayso.guard.undo.reader import Reader
from nosayso.guard.undo.walk import Walk
from nosayso.kernel import status
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project, find
from nosayso.kernel.tree import SETTLED, Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

MOST_LOOSE = 500
"""With more files than this that a baseline could stand for, a new one is made."""


class Snapshot(Record):
    top: str
    time: float
    files: Files
    """Those for which the baseline does not stand. One that it has, and that is gone, is `ABSENT` here."""
    refs: dict[str, str]
    unseen: Sequence[str] = ()
    """The files and folders that were passed over: ignored, or too large."""
    held: Sequence[str] = ()
    """Those among or within them that were looked at all the same."""
    threatened: Sequence[str] = ()
    baseline: Sequence[str] = ()
    """Its copies in the store, spelt as entries so that pruning keeps them."""

    def over(self, project: Project, paths: Iterable[str]) -> Files:
        """Those of these paths that it has, by itself or in its baseline."""
        shared = baseline.load(project, *self.baseline)
        return {path: file for path in paths if (file := self.files.get(path) or shared.file(path))[0]}


def take(project: Project, earlier: Snapshot | None, since: float, threatened: Collection[str] = ()) -> Snapshot:
    """The tree as it is now, and what is ignored in the `threatened` paths. It has the baseline of the `earlier` one.

    What git has said of the tree `since` that moment is not asked again.
    """
    began, workspace = time.time(), Workspace(project)
    git, earlier = workspace.git, earlier or Snapshot("", 0, {}, {})
    shared, walk = baseline.load(project, *earlier.baseline), Walk(git, status.since(git, since))
    head, branch = walk.status.head, walk.status.branch
    dropped = _dropped(workspace, shared.head, head)
    walk.tree(shared, set(shared.files()) if dropped is None else dropped | shared.touched(git, since))
    walk.hold(set(threatened))
    known = _still_held(workspace, earlier, walk)
    files: Files = dict.fromkeys(walk.outdated, ABSENT)
    files |= Reader(project, walk, threatened).files(known, earlier.time - SETTLED)
    named = refs.read(git, head, branch) if project.top else {}
    return Snapshot(
        git.top, began, files, named, sorted(walk.unseen), sorted(walk.held), sorted(threatened), earlier.baseline
    )


def compacted(project: Project, snapshot: Snapshot) -> Snapshot:
    """The same, with a new baseline if that spares enough work."""
    if sum(_needs_no_naming(file, snapshot.time) for file in snapshot.files.values()) <= MOST_LOOSE:
        return snapshot
    old = baseline.load(project, *snapshot.baseline)
    files = {path: file for path, file in (old.files() | snapshot.files).items() if file[0]}
    committed = {path: file for path, file in files.items() if _is_committed(file)}
    folders = ["", *(path for path, file in files.items() if is_folder(file[0]))]
    copies = baseline.make(project, snapshot.refs.get("HEAD", ""), committed, folders, snapshot.time)
    rest = files.keys() - baseline.load(project, *copies).files()
    return snapshot.replace(files={path: files[path] for path in rest}, baseline=copies)


def _needs_no_naming(file: Sequence[str], read_at: float) -> bool:
    """Whether a new baseline would stand for a file: it is gone, or is committed and at rest."""
    entry, stamp = file
    return not entry or (_is_committed(file) and max(map(int, stamp.split()[-2:])) / 1e9 < read_at - SETTLED)


def _is_committed(file: Sequence[str]) -> bool:
    return file[0].startswith("100") and is_gits(file[0])


def _dropped(workspace: Workspace, old: str, new: str) -> set[str] | None:
    """The paths that differ between two commits; None if that is not known."""
    try:
        return {change.path for change in workspace.between(old, new)} if old else None
    except Problem:
        return None


def _still_held(workspace: Workspace, earlier: Snapshot, walk: Walk) -> Files:
    """What an earlier snapshot had of the paths that were found. Git prunes what HEAD no longer has."""
    known = earlier.over(workspace.project, walk.found)
    dropped = _dropped(workspace, earlier.refs.get("HEAD", ""), walk.status.head)
    return {
        path: file
        for path, file in known.items()
        if is_held(file[0]) and not (is_gits(file[0]) and (dropped is None or path in dropped))
    }


def with_top(project: Project, top: str) -> Project | None:
    """The project with the top that a snapshot's paths begin at. A `.git` that comes or goes can move the top."""
    project = find(project.root)
    if top == (project.top or project.root):
        return project
    return project.replace(top="") if top == project.root else None
