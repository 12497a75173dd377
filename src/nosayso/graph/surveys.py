"""One list of a project's files and one reading of each, for the working tree or for a commit."""

from __future__ import annotations

import os
import stat
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from nosayso.diff import files, whole
from nosayso.graph import reading
from nosayso.graph.cache import Readings, content_id
from nosayso.graph.reading import Reading
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.policy import Policy
from nosayso.kernel.project import Project
from nosayso.kernel.rule import Fact, Rule
from nosayso.kernel.tree import LINK, REPOSITORY, Workspace


class Survey:
    def __init__(self, workspace: Workspace, commit: str, found: dict[str, Reading], rules: Sequence[Rule]) -> None:
        self.workspace, self.commit, self._rules = workspace, commit, rules
        """`commit` is empty for the working tree."""
        self.files = found
        """Every file that git does not ignore, by its path from the project's root, in order."""

    @property
    def skipped(self) -> dict[str, str]:
        """Each with the reason."""
        return {path: file.skipped for path, file in self.files.items() if file.skipped}

    @cached_property
    def vices(self) -> list[Fact]:
        """As facts on `code`, in order of place. Their values are those of `diff.records.Hit`."""
        readings = self.files.values()
        functions = Counter(symbol.name for file in readings for symbol in file.symbols if symbol.kind == "function")
        return whole.facts((hit for file in readings for hit in file.hits), self._rules, functions)


def survey(project: Project, policy: Policy | None = None, revision: str = "", seconds: float | None = None) -> Survey:
    """Without a policy no vices are looked for, which is quicker.

    After `seconds` it gives up with a `TimeoutError`, and the next survey goes on from there.
    """
    deadline = None if seconds is None else time.monotonic() + seconds
    workspace = Workspace(project)
    commit = workspace.git.commit(revision) if revision else ""
    if revision and not commit:
        raise Problem(f"`{revision}` is not a commit of this repository. Fetch it, or name another.")
    rules = list(policy.vices.values()) if policy else []
    listed = dict(sorted(_committed(workspace, commit) if commit else _present(workspace)))
    blobs = {path: blob for path, blob in listed.items() if isinstance(blob, str)}
    found = Readings(workspace, rules, in_git=bool(commit)).of(blobs, deadline)
    ordered = {path: found[path] if isinstance(entry, str) else entry for path, entry in listed.items()}
    return Survey(workspace, commit, ordered, rules)


def _by_name(path: str, size: int) -> Reading | None:
    """For a file that need not be opened."""
    if files.is_a("foreign", path):
        return reading.blank(path, "minified" if ".min." in path else "generated or vendored")
    if files.is_a("fixtures", path):
        return reading.blank(path)
    return reading.blank(path, "too large") if size > files.LARGEST else None


def _present(workspace: Workspace) -> Iterator[tuple[str, str | Reading]]:
    """Each path with its blob id, or with all that there is to say of it."""
    project, prefix = workspace.project, workspace.project.prefix
    for path in (path.removeprefix(prefix) for path in workspace.paths() if path.startswith(prefix)):
        full = os.path.join(project.root, path)
        try:
            info = os.lstat(full)
        except OSError:  # Git still lists a file that has been deleted.
            continue
        if stat.S_ISLNK(info.st_mode):
            yield path, reading.blank(path, "link" if os.path.exists(full) else "broken link")
        elif stat.S_ISDIR(info.st_mode):
            yield path, Reading(path, "other", skipped="another repository")
        elif not os.access(full, os.R_OK):
            yield path, reading.blank(path, "not readable")
        elif stat.S_ISREG(info.st_mode):
            yield path, _by_name(path, info.st_size) or content_id(state.peek(full, files.LARGEST + 1))


def _committed(workspace: Workspace, commit: str) -> Iterator[tuple[str, str | Reading]]:
    prefix = workspace.project.prefix
    for row in workspace.git.fields("ls-tree", "-r", "-l", "-z", commit):
        about, _, path = row.partition("\t")
        if path.startswith(prefix):
            (mode, _, blob, size), path = about.split(), path.removeprefix(prefix)
            if mode == REPOSITORY:
                yield path, Reading(path, "other", skipped="another repository")
            elif mode == LINK:
                yield path, reading.blank(path, "link")
            else:
                yield path, _by_name(path, int(size) if size.isdigit() else 0) or blob
