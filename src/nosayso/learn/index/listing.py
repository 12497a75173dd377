"""Finds the transcripts, without opening them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from nosayso.harnesses.transcript import Reader, readers
from nosayso.kernel import git, state
from nosayso.kernel.project import Project, find

Listing = dict[str, tuple[str, str]]
"""For each transcript: its agent, unless the content must tell, and a stamp that changes when it does."""
HEAD = 1 << 16


def listing(roots: list[str]) -> tuple[Listing, list[str]]:
    """The transcripts under these roots, or else in the agents' homes; and where it looked."""
    known, found = readers(), {}
    homes = [(os.path.realpath(home), reader) for reader in known.values() for home in reader.homes()]
    places: list[tuple[str, type[Reader] | None]] = [*((root, None) for root in roots)] or [*homes]
    for place, reader in places:
        suffixes = reader.suffixes if reader else tuple({end for each in known.values() for end in each.suffixes})
        for file, info in _files(place, suffixes):
            owner = reader or (owner_of(file) if file.endswith(".db") else None)  # A database has many.
            stamp = (info.st_size, info.st_mtime_ns, info.st_ino)
            for path, own_stamp in (owner or Reader).transcripts(file, stamp):
                found[path] = (owner.agent if owner else "", "{} {} {}".format(*own_stamp))
    return found, [place for place, _ in places]


def owner_of(file: str) -> type[Reader] | None:
    """Claude Code's rows have the least to tell them by, and it comes first in the table, so it is asked last."""
    head = state.peek(file, HEAD)
    return next((reader for reader in reversed(readers().values()) if reader.owns(head)), None)


def belonging(project: Project | None) -> Callable[[str], bool]:
    """Whether a folder is in the project's repository. One that is gone is judged by where it was."""
    if project is None:
        return lambda _: True
    tops = [str(folder) for folder in git.worktrees(project.replace(root=project.top or project.root))]
    inside = tuple(os.path.normcase(os.path.join(top, "")) for top in tops)

    @cache
    def belongs(folder: str) -> bool:
        if not os.path.isabs(folder):
            return False
        if project.top and (found := find(folder)).top:
            return found.repository == project.repository
        return os.path.normcase(os.path.join(os.path.realpath(folder), "")).startswith(inside)

    return belongs


def _files(place: str, suffixes: tuple[str, ...]) -> Iterator[tuple[str, os.stat_result]]:
    if os.path.isfile(place):
        yield place, os.stat(place)
    folders = [place]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif entry.path.replace(os.sep, "/").endswith(suffixes) and entry.is_file():
                    with suppress(FileNotFoundError):
                        yield entry.path, entry.stat()
