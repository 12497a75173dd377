"""What taking a step back would do to the files as they are now. Nothing here writes."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Sequence

from nosayso.guard.undo import copies
from nosayso.guard.undo.entries import entry_of, has_long_id, is_folder, is_gits, not_held, same
from nosayso.guard.undo.steps import Step, calls_in
from nosayso.guard.undo.walk import in_git_folder, is_junction, within
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project
from nosayso.kernel.tree import LARGEST_SNAPSHOT

DRAFT = ".nosayso-undo.tmp"
"""A file is written under this name first. It is always the same, so that the next undo can clear away a kill's."""
MEANWHILE, SINCE = "somebody else changed it meanwhile", "it has been changed since"


class Plan(Record):
    step: Step
    changes: dict[str, tuple[str, str]]
    """By path: its entry now, and the one that it is to have."""
    left: dict[str, str]
    """The paths that are left alone, each with the reason."""
    lost: dict[str, str]
    """Those that cannot be put back."""


def plan(project: Project, step: Step, known: Sequence[Step], paths: Collection[str] = (), force: bool = False) -> Plan:
    """For the whole step, or for what lies in `paths`. With `force`, other people's changes are overwritten too."""
    disk, others = Disk(step.top), set(step.others)
    calls = calls_in(step, known) if step.kind == "turn" else []  # One that was undone has left a state from mid-turn.
    result = Plan(step, {}, {}, {})
    for path, (before, after) in sorted(step.changes.items()):
        if paths and not within(path, paths):
            continue
        now = disk.entry(path, like=after if after and not is_folder(after) else before)
        the_agents = [after, *(call.changes[path][0] for call in calls if path in call.changes)]
        if same(now, before):
            continue
        if not force and path in others:
            result.left[path] = MEANWHILE
        elif not (force or any(same(now, entry) for entry in the_agents) or _is_half_way(now, before, after)):
            result.left[path] = SINCE
        elif not disk.can_keep(path):
            result.left[path] = "no copy of it can be kept"
        else:
            result.changes[path] = (now, before)
    _keep_repositories_whole(result)
    _find_lost(project, disk, result, force)
    _find_obstacles(disk, result)
    return result


class Disk:
    """The files below a top, by their exact names. Whatever lies behind a link does not exist."""

    def __init__(self, top: str) -> None:
        self.top = top
        self._names: dict[str, set[str]] = {"": set(os.listdir(top)) - {DRAFT}}

    def full(self, path: str) -> str:
        return os.path.join(self.top, *path.split("/"))

    def info(self, path: str) -> os.stat_result | None:
        folder, _, name = path.rpartition("/")
        return os.lstat(self.full(path)) if name in self.names(folder) else None

    def names(self, folder: str) -> set[str]:
        if folder not in self._names:
            self._names[folder] = set(os.listdir(self.full(folder)) if self.is_folder(folder) else ()) - {DRAFT}
        return self._names[folder]

    def is_folder(self, path: str) -> bool:
        info = self.info(path)
        return bool(info and stat.S_ISDIR(info.st_mode) and not is_junction(info))

    def entry(self, path: str, like: str) -> str:
        """Spelt so that it can be compared with another entry."""
        if not (info := self.info(path)):
            return ""
        if not_held(info) == like or info.st_size > LARGEST_SNAPSHOT or is_junction(info):
            return not_held(info)
        return entry_of(self.full(path), info, has_long_id(like))[0]

    def can_keep(self, path: str) -> bool:
        info = self.info(path)
        if not info or stat.S_ISLNK(info.st_mode) or self.is_folder(path):
            return True
        return stat.S_ISREG(info.st_mode) and info.st_size <= LARGEST_SNAPSHOT and os.access(self.full(path), os.R_OK)


def _is_half_way(now: str, before: str, after: str) -> bool:
    """What an undo that was killed can leave: a file and a folder swap by way of nothing, and modes come last."""
    if is_folder(before) == is_folder(after):
        return False
    return is_folder(now) if now else bool(before and after)


def _leave(result: Plan, paths: Collection[str], reason: str) -> None:
    for path in paths:
        del result.changes[path]
        result.left[path] = reason


def _keep_repositories_whole(result: Plan) -> None:
    owners = {f"/{path}".partition("/.git/")[0][1:] or ".git" for path in result.left if in_git_folder(path)}
    _leave(result, [path for path in result.changes if within(path, owners)], "its repository has been used since")


def _find_lost(project: Project, disk: Disk, result: Plan, force: bool) -> None:
    reasons = copies.missing(project, (wanted for _, wanted in result.changes.values()))
    git_returns = any(path.startswith(".git/objects/") and both[1] for path, both in result.changes.items())
    for path, (_, wanted) in list(result.changes.items()):
        if wanted in reasons and not (git_returns and is_gits(wanted)):
            del result.changes[path]
            result.lost[path] = reasons[wanted]
    if result.lost and not force:
        added = {path: disk.info(path) for path, (now, wanted) in result.changes.items() if not wanted}
        moved = [p for p, info in added.items() if info and not disk.is_folder(p) and info.st_mtime < result.step.began]
        _leave(result, moved, "it was moved here, and may be one that cannot be put back")


def _find_obstacles(disk: Disk, result: Plan) -> None:
    changes = result.changes

    def is_going(path: str) -> bool:
        return path in changes and not changes[path][1]

    for path in sorted(changes, reverse=True):  # What is in a folder comes before it.
        now, wanted = changes[path]
        if is_folder(now) and not is_folder(wanted) and not all(is_going(f"{path}/{n}") for n in disk.names(path)):
            del changes[path]
            if wanted:
                result.left[path] = "a folder with other files in it is in the way"
    going = {path.casefold() for path in changes if is_going(path)}
    blocked: dict[str, bool] = {"": False}

    def is_blocked(folder: str) -> bool:
        if folder not in blocked:
            other = not is_folder(changes[folder][1]) if folder in changes else bool(disk.info(folder))
            blocked[folder] = is_blocked(folder.rpartition("/")[0]) or (other and not disk.is_folder(folder))
        return blocked[folder]

    def has_twin(path: str) -> bool:
        """Where letter case does not count, another spelling of the name may be there."""
        folder = path.rpartition("/")[0]
        return bool(disk.names(folder)) and path.casefold() not in going and os.path.lexists(disk.full(path))

    coming = [path for path, (now, wanted) in changes.items() if wanted and not now]
    _leave(result, [p for p in coming if is_blocked(p.rpartition("/")[0]) or has_twin(p)], "another file is in the way")
