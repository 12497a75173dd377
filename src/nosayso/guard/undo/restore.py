"""Carries a plan out. What it replaces is recorded first and each file is swapped whole, so a kill loses nothing."""

from __future__ import annotations

import math
import os
import stat
import sys
import time
from contextlib import suppress
from functools import cache

from nosayso.guard.undo import copies, steps
from nosayso.guard.undo.entries import entry_of, has_long_id, is_folder
from nosayso.guard.undo.plan import DRAFT, Plan
from nosayso.guard.undo.steps import Step
from nosayso.guard.undo.walk import lineage
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import PERSON, Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.tree import LINK, Store
from nosayso.work import undone

NEW_FOLDER = 0o777 if sys.platform == "win32" else 0o700
"""Private until its own mode is set. Windows would keep the access list that it makes for 0o700."""


def restore(project: Project, plan: Plan, whole: bool) -> Step:
    """Returns the step that takes this undo back. Adds to `plan.lost` what turns out to be damaged."""
    top, began = plan.step.top, time.time()
    store = Store(project, room=1 << 62)
    changes = {
        path: (now and _keep(store, top, path, wanted or now), wanted) for path, (now, wanted) in plan.changes.items()
    }
    undo = Step(
        "undo", PERSON, f"{plan.step.kind} {plan.step.id}: {plan.step.about}", top, began, began, dict(changes), {}
    )
    steps.save(project, undo)
    record = {"text": undo.about, "step": plan.step.id, "undo": undo.id, "files": len(changes)}
    Ledger.of(project, PERSON).append("undo", record | {"paths": list(changes)[:100]})
    for folder in {path.rpartition("/")[0] for path in plan.step.changes}:
        with suppress(OSError):
            os.unlink(_writable(_place(top, f"{folder}/{DRAFT}".lstrip("/"))))
    try:
        for path in _apply(project, top, changes):
            del plan.changes[path]
            plan.lost[path] = "its copy is missing or damaged"
    except OSError as error:
        raise Problem(
            f"the undo stopped half way: {error}. Nothing is lost. "
            f"Run it again to finish, or `nosayso undo {undo.id}` to go back."
        ) from error
    if changes or (whole and not plan.left):
        steps.save(project, undo := undo.replace(undoes=plan.step.id, whole=whole))
        _note_undone(project)
    return undo


def _note_undone(project: Project) -> None:
    """A turn's verdict holds, and is repeated, until the run next changes something. The note outlives the steps."""
    known = steps.latest_first(steps.saved(project))
    undos, turns = steps.undos(known), [step for step in known if step.kind == "turn" and step.own]
    ledgers = {turn.run: Ledger(project.state("runs", turn.run)) for turn in turns}

    @cache
    def marks(run: str) -> list[tuple[float, str]]:
        return [
            (one["time"], one["kind"]) for one in ledgers[run].records() if one["kind"] in ("prompt", "call", "stop")
        ]

    def asked_at(run: str, began: float) -> float:
        """A turn's prompt is on the record just before its snapshot is taken."""
        moment, kind = max((mark for mark in marks(run) if mark[0] <= began), default=(began, ""))
        return moment if kind == "prompt" else began

    for turn in turns:
        ledger = ledgers[turn.run]
        spans = (noted := undone.of(ledger)).copy()
        spans.pop(turn.id, None)
        left = set(turn.own).difference(*(undo.changes for undo in undos[turn.id]))
        if undos[turn.id] and all(is_folder(turn.changes[path][1]) for path in left):
            following = [later.began for later in turns if later.run == turn.run and later.began > turn.began]
            until = asked_at(turn.run, min(following)) if following else math.inf
            spans[turn.id] = [asked_at(turn.run, turn.began), min(undos[turn.id][0].ended, until)]
        if spans != noted:
            undone.save(ledger, spans)


def _keep(store: Store, top: str, path: str, like: str) -> str:
    full = os.path.join(top, path)
    entry, data = entry_of(full, os.lstat(full), has_long_id(like))
    if data is not None:
        store.keep(entry.split()[1], data)
    return entry


def _apply(project: Project, top: str, changes: dict[str, tuple[str, str]]) -> list[str]:
    """Returns the paths for which there were no bytes."""
    modes = _unlock(top, changes)
    for path, (now, wanted) in sorted(changes.items(), reverse=True):
        if now and (not wanted or is_folder(now) != is_folder(wanted)):
            (os.rmdir if is_folder(now) else os.unlink)(_writable(_place(top, path)))
            modes.pop(path, None)
    files: dict[str, list[str]] = {}
    for path, (_, wanted) in sorted(changes.items()):
        if is_folder(wanted):
            modes[path] = _mode(wanted)
            os.makedirs(_place(top, path), NEW_FOLDER, exist_ok=True)
        elif wanted:
            files.setdefault(wanted, []).append(path)
    for entry, data in copies.read(project, list(files)):
        for path in files.pop(entry):
            _write(_place(top, path), entry, data)
    for path, mode in sorted(modes.items(), reverse=True):
        os.chmod(_place(top, path), mode)
    return [path for paths in files.values() for path in paths]


def _unlock(top: str, changes: dict[str, tuple[str, str]]) -> dict[str, int]:
    """Lets us write in read-only folders, and returns the modes that they had."""
    modes = {}
    for folder in sorted({folder for path in changes for folder in lineage(path.rpartition("/")[0])} - {""}):
        full = os.path.join(top, *folder.split("/"))
        with suppress(OSError):  # It is yet to be made, perhaps where a file or a link is now.
            mode = os.lstat(full).st_mode
            if stat.S_ISDIR(mode) and ~mode & stat.S_IRWXU and os.path.realpath(full) == full:
                modes[folder] = stat.S_IMODE(mode)
                os.chmod(full, mode | stat.S_IRWXU)
    return modes


def _place(top: str, path: str) -> str:
    """The plan has looked for links on the way, but one may have been made since."""
    full = os.path.join(top, *path.split("/"))
    folder = os.path.dirname(full)
    if os.path.normcase(os.path.realpath(folder)) != os.path.normcase(folder):
        raise OSError(f"{folder} has become a link")
    return full


def _write(full: str, entry: str, data: bytes) -> None:
    os.makedirs(folder := os.path.dirname(full), exist_ok=True)
    draft = os.path.join(folder, DRAFT)
    if entry.startswith(LINK):
        os.symlink(os.fsdecode(data), draft)  # The project's own link.
    else:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | state.BINARY, 0o600), "wb") as file:
            file.write(data)
        os.chmod(draft, _mode(entry))
    state.replace(draft, _writable(full))


def _writable(full: str) -> str:
    """Windows neither removes nor replaces a read-only file or folder, and git makes all its objects so."""
    if sys.platform == "win32" and os.path.exists(full) and not os.path.islink(full):
        os.chmod(full, os.stat(full).st_mode | stat.S_IWRITE)
    return full


def _mode(entry: str) -> int:
    return stat.S_IMODE(int(entry[:6], 8))
