"""The bytes behind entries, from the state folder or from git."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from nosayso.guard.undo.entries import has_long_id, is_folder, is_gits, is_held, with_crlf
from nosayso.kernel import state
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project, find
from nosayso.kernel.tree import blob_id, blob_sizes, read_blobs


def missing(project: Project, entries: Iterable[str]) -> dict[str, str]:
    """The entries whose bytes are not to be had, each with the reason."""
    wanted = {entry for entry in entries if entry and not is_folder(entry)}
    reasons = {entry: "no copy was kept" for entry in wanted if not is_held(entry)}
    absent = [entry for entry in wanted - reasons.keys() if not os.path.exists(_file(project, entry))]
    sizes = blob_sizes(Git(project), [entry.split()[2] for entry in absent if is_gits(entry)])
    for entry in absent:
        if not is_gits(entry) or entry.split()[2] not in sizes:
            reasons[entry] = "git has pruned the commit that held it" if is_gits(entry) else "its copy has expired"
    return reasons


def read(project: Project, entries: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each entry with its bytes. One whose copy is missing or damaged is left out.

    Git is asked last, so that a caller who is putting `.git` back has done so by then.
    """
    from_git = []
    for entry in entries:
        data = state.read(_file(project, entry)) if is_held(entry) else None
        if data is not None and _fits(entry, data):
            yield entry, data
        elif is_gits(entry):
            from_git.append(entry)
    if from_git:
        yield from _from_git(Git(find(project.root)), from_git)


def _from_git(git: Git, entries: list[str]) -> Iterator[tuple[str, bytes]]:
    by_blob: dict[str, list[str]] = {}
    for entry in entries:
        by_blob.setdefault(entry.split()[2], []).append(entry)
    for blob, stored in read_blobs(git, by_blob):
        for entry in by_blob[blob]:
            if _fits(entry, data := stored if entry.split()[1] == blob else with_crlf(stored)):
                yield entry, data


def _file(project: Project, entry: str) -> str:
    return project.state("objects", entry.split()[1])


def _fits(entry: str, data: bytes) -> bool:
    return blob_id(data, has_long_id(entry)) == entry.split()[1]
