"""The end of a turn or of a call: its snapshot and the present tree become a step that says who changed what."""

from __future__ import annotations

import os
import stat
import time
from contextlib import suppress

from nosayso.guard.undo import MARK_FILE, opening, refs, snapshot_file, steps, tree_seen
from nosayso.guard.undo.entries import ABSENT, Files, is_folder, is_held, same
from nosayso.guard.undo.opening import Opening
from nosayso.guard.undo.snapshot import Snapshot, take, with_top
from nosayso.guard.undo.steps import Step
from nosayso.guard.undo.walk import in_git_folder, lineage, within
from nosayso.kernel import state
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.status import is_litter
from nosayso.kernel.tree import Change, Tree, Workspace, changed_at
from nosayso.work.limits import RECORDS, is_among

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.event import Event
    from nosayso.kernel.lean import Json
    from nosayso.kernel.project import Project
    from nosayso.work.calls import Call

    Changes = dict[str, Sequence[str]]

NEVER_SEEN = "000000 ?"
UNENDED_SECONDS = 120
"""How long a call is taken to run if nobody sees it end. It may have been declined, or its agent killed."""


def close(event: Event, project: Project, ledger: Ledger) -> None:
    with opening.lock(project):
        if event.kind == "result":
            if step := _step(
                project, ledger, file := snapshot_file(project, ledger, event.call), event.time, late=False
            ):
                steps.save(project, step)
                if step.changes or step.refs:  # The stop must look, even if `work` sees no change.
                    opening.save_mark(ledger, "", _offset(ledger))
            with suppress(FileNotFoundError):  # An undo or a stop may have closed it meanwhile.
                os.unlink(file)
        elif event.background:
            for step in _pending(project, ledger, event.time, late=False):
                steps.save(project, step)
        else:
            settle(project, ledger, _pending(project, ledger, event.time, late=event.kind != "stop"))


def history(project: Project, keep: bool = False) -> list[Step]:
    """Every step, the latest first, with those that are interrupted or under way as they stand now. Hold the lock."""
    found, began = {step.id: step for step in steps.saved(project)}, time.time()
    for run in {os.path.basename(file).partition(".")[0] for file in opening.waiting(project)}:
        ledger = Ledger(project.state("runs", run))
        pending = _pending(project, ledger, began, late=True)
        found |= {step.id: step for step in pending}
        if keep and pending:
            settle(project, ledger, pending)
    return steps.latest_first(step for step in found.values() if step.changes or step.refs or step.undoes)


def settle(project: Project, ledger: Ledger, pending: list[Step]) -> None:
    """The turn's own snapshot stays, because a turn goes on after a stop that is blocked."""
    for step in pending:
        steps.save(project, step)
    for file in opening.waiting(project, f"{ledger.name}."):
        if file != snapshot_file(project, ledger):
            os.unlink(file)
    opening.save_mark(ledger, tree_seen(ledger), ledger.size())


def _offset(ledger: Ledger) -> int:
    return int(state.load(os.path.join(ledger.folder, MARK_FILE)).get("offset", 0))


def _pending(project: Project, ledger: Ledger, since: float, late: bool) -> list[Step]:
    if not any(record["kind"] in ("call", "result") for record in ledger.records(_offset(ledger))):
        return []
    files = opening.waiting(project, f"{ledger.name}.")
    return [step for file in files if (step := _step(project, ledger, file, since, late))]


def _step(project: Project, ledger: Ledger, file: str, since: float, late: bool) -> Step | None:
    """It is `late` once the agent has gone quiet, so that the files may show what the person did afterwards."""
    if not (begun := opening.load(project, file)):
        return None
    records = _records(ledger, begun)
    calls = _calls(project, records)
    if not calls or (begun.kind == "call" and records[-1].get("blocked")):
        return None
    before = begun.snapshot
    if not (placed := with_top(project, before.top)):
        return None
    now = take(placed, before, since, [*before.held, *before.threatened])
    workspace = Workspace(placed)
    changes = _changes(workspace, before, now)
    ours = _ours(workspace, ledger, before.time, changes, calls) if changes else set()
    moved = refs.moved(before.refs, now.refs)
    step = Step(begun.kind, ledger.name, begun.about, before.top, before.time, now.time, {}, moved)
    if late:
        step, is_quiet = step.replace(ended=records[-1]["time"]), all(call.end for call in calls)
        stopped, until = is_quiet and records[-1]["kind"] == "stop", step.ended + (0 if is_quiet else UNENDED_SECONDS)
        ours = {path for path in ours if _is_older(workspace.top, path, until, in_doubt=not stopped)}
        if stopped:  # The stop saw no change, so all that is left to add is what git does not notice.
            step = steps.load(project, step.id) or step.replace(refs={})
            return step.replace(changes={path: changes[path] for path in ours} | step.changes)
    ours |= {folder for path in ours for folder in lineage(path)}
    changes = {path: both for path, both in changes.items() if path in ours or not is_folder(both[0] or both[1])}
    return step.replace(changes=changes, others=sorted(changes.keys() - ours))


def _records(ledger: Ledger, begun: Opening) -> list[Json]:
    """What the agent did in this turn or call. A call that was denied ends there."""
    records = [
        record | {"kind": "result"} if record.get("blocked") and record.get("on") == "call" else record
        for record in ledger.records(begun.offset)
        if begun.kind == "turn" or record.get("call", "") == begun.call
    ]
    return [record for record in records if record["kind"] in ("call", "result", "stop")]


def _calls(project: Project, records: list[Json]) -> list[Call]:
    from nosayso.work.calls import History, gather

    return gather(project, History(), records)[1]


def _changes(workspace: Workspace, before: Snapshot, now: Snapshot) -> Changes:
    unseen, held, now = set(before.unseen), set(before.held), _in_full(workspace.project, before, now)
    hidden, shown = set(now.unseen), set(now.held)
    olds, news = _side_by_side(workspace.project, before, now)
    changes: Changes = {}
    for path in olds.keys() | news.keys():
        (old, old_stamp), (new, new_stamp) = olds.get(path, ABSENT), news.get(path, ABSENT)
        if old == new or same(old, new) or (old_stamp and old_stamp == new_stamp and not is_held(old + new)):
            continue
        was_passed_over = not old and within(path, unseen) and not within(path, held)
        is_passed_over = not new and within(path, hidden) and not within(path, shown)
        if not was_passed_over and (not is_passed_over or _is_gone(workspace.top, path)):
            changes[path] = (old, new)
    for path in unseen - olds.keys():
        if not (is_litter(path) or is_among(path, RECORDS)) and _is_gone(workspace.top, path):
            changes[path] = (NEVER_SEEN, "")
    return _without_gits_work(workspace, before, changes)


def _side_by_side(project: Project, before: Snapshot, now: Snapshot) -> tuple[Files, Files]:
    """The files of each, but for those that both leave to their baseline."""
    paths = before.files.keys() | now.files.keys()
    return before.over(project, paths), now.over(project, paths)


def _in_full(project: Project, before: Snapshot, now: Snapshot) -> Snapshot:
    """With the files too that have dropped out of sight: newly ignored, or in a folder that has grown too large."""
    hidden, shown = set(now.unseen), set(now.held)
    olds, news = _side_by_side(project, before, now)
    absent = [path for path in olds.keys() - news.keys() if not is_folder(olds[path][0])]
    overlooked = [path for path in absent if within(path, hidden) and not within(path, shown)]
    return take(project, now, now.time, [*now.threatened, *overlooked]) if overlooked else now


def _is_gone(top: str, path: str) -> bool:
    try:
        os.lstat(os.path.join(top, path))
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False


def _without_gits_work(workspace: Workspace, before: Snapshot, changes: Changes) -> Changes:
    """What changes in a `.git` folder is git's own business, unless the repository came or went."""
    heads = {path for path, (old, new) in changes.items() if f"/{path}".endswith("/.git/HEAD") and not (old and new)}
    whole = {path.removesuffix("/HEAD") for path in heads} | {path for path in before.held if in_git_folder(path)}
    if ".git" in before.held and (head := before.refs.get("HEAD")) and not workspace.git.commit(head):
        whole.add(".git")
    return {path: both for path, both in changes.items() if not in_git_folder(path) or within(path, whole)}


def _ours(workspace: Workspace, ledger: Ledger, since: float, changes: Changes, calls: list[Call]) -> set[str]:
    """Doubt counts as the agent's, except about a file that it named: that doubt comes of a later or a rival write.

    Both trees are given one HEAD, as what the agent's own checkout or pull did to the files is to be undone too.
    """
    from nosayso.work.authorship import attribute

    named, tree = {path for call in calls for path in call.paths}, Tree("", {}, since)
    authors = attribute(workspace, ledger, tree, tree, [Change(path, *both) for path, both in changes.items()], calls)
    return {
        change.path
        for change, author in authors
        if author and not (author.shared and os.path.join(workspace.top, *change.path.split("/")) in named)
    }


def _is_older(top: str, path: str, moment: float, in_doubt: bool) -> bool:
    """Of a path that is gone only its folder tells, whose time also moves for the other files in it."""
    for place in lineage(path):
        if os.path.lexists(full := os.path.join(top, place)):
            info = os.lstat(full)
            return changed_at(info) <= moment or (in_doubt and stat.S_ISDIR(info.st_mode))
    return in_doubt
