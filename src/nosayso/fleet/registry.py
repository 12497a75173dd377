"""The list of a person's repositories."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from difflib import get_close_matches
from itertools import count
from pathlib import Path

from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import LITTER
from nosayso.kernel.lean import Record

DEEPEST = 4
"""Levels of folders that a scan looks into."""


class Member(Record):
    name: str
    path: str
    team: str = ""
    """The source of the policy that it is meant to extend, so that one that has lost it is noticed."""


def file() -> str:
    return state.data_folder("fleet.json")


def members(names: Sequence[str] = ()) -> list[Member]:
    """In order of name: all, or those of these names or paths."""
    try:
        known = [Member(one["name"], one["path"], one["team"]) for one in state.load(file()).get("repositories", ())]
    except (KeyError, TypeError, Problem) as error:
        if "Upgrade" in str(error):
            raise
        raise Problem(f"{file()} is damaged. Delete it, and list the repositories with `nosayso fleet add`.") from error
    return list(dict.fromkeys(_named(name, known) for name in names)) or known


def add(paths: Sequence[str], dry_run: bool = False) -> list[Member]:
    """Gives those that are new. A repository that has moved takes over its old entry."""
    found = [root for path in paths for root in _projects_at(path)]
    added = []
    with _editing(dry_run) as known:
        taken = {os.path.normcase(one.path) for one in known.values()}
        for root in (root for root in dict.fromkeys(found) if os.path.normcase(root) not in taken):
            name = next(name for name in _names_for(root) if name not in known or not os.path.isdir(known[name].path))
            known[name] = Member(name, root, known[name].team if name in known else "")
            added.append(known[name])
    return added


def remove(names: Sequence[str], dry_run: bool = False) -> list[Member]:
    with _editing(dry_run) as known:
        return [known.pop(one.name) for one in members(names)]


def assign(names: Sequence[str], team: str) -> None:
    with _editing() as known:
        known |= {name: known[name].replace(team=team) for name in names if name in known}


@contextmanager
def _editing(dry_run: bool = False) -> Iterator[dict[str, Member]]:
    with nullcontext() if dry_run else state.Lock(f"{file()}.lock"):
        known = {one.name: one for one in members()}
        yield known
        if not dry_run:
            state.save(file(), {"repositories": [known[name] for name in sorted(known, key=str.casefold)]})


def _named(name: str, known: list[Member]) -> Member:
    by_name = {one.name: one for one in known}
    by_path = {os.path.normcase(one.path): one for one in known}
    if found := by_name.get(name) or by_path.get(os.path.normcase(os.path.realpath(name))):
        return found
    close = get_close_matches(name, by_name, n=1)
    hint = f"Did you mean `{close[0]}`?" if close else "`nosayso fleet list` shows what is."
    raise Problem(f"`{name}` is not in the fleet. {hint}")


def _names_for(root: str) -> Iterator[str]:
    path = Path(root)
    yield from (path.name, f"{path.parent.name}/{path.name}")
    yield from (f"{path.name}-{number}" for number in count(2))


def _projects_at(path: str) -> list[str]:
    """The project that a folder is, or else those below it, or else the one that it is in."""
    if not os.path.isdir(path):
        raise Problem(f"{path} is not a folder. Name a repository, or a folder that holds some.")
    here, start = project.find(path), os.path.realpath(path)
    if here.bounded and here.root == start:
        return [start]
    if found := list(_scan(start)) or [here.root] * here.bounded:
        return found
    raise Problem(f"there is no git repository in {path}, or within {DEEPEST} levels below it. Name another folder.")


def _scan(start: str) -> Iterator[str]:
    """It passes over submodules and linked worktrees, whose `.git` is a file, and looks into no repository."""
    for folder, folders, files in os.walk(start):
        if ".git" in folders:
            yield project.find(folder).root
        is_end = ".git" in (*folders, *files) or folder[len(start) :].count(os.sep) >= DEEPEST
        folders[:] = [] if is_end else sorted(name for name in folders if name[0] != "." and name not in LITTER)
