"""One list of a project's files and one reading of each, for the working tree or for a commit."""

from __future__ import annotations

import marshal
import os
import stat
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial

from nosayso import __version__
from nosayso.diff import files, whole
from nosayso.graph import reading
from nosayso.graph.reading import Reading
from nosayso.kernel import packs, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import digest, to_json
from nosayso.kernel.parallel import spread
from nosayso.kernel.policy import Policy
from nosayso.kernel.project import Project
from nosayso.kernel.rule import Fact, Rule
from nosayso.kernel.tree import LINK, REPOSITORY, Workspace, blob_id, read_blobs

FORMAT = 3
SPARE = 2000
"""Readings that are kept for other revisions, besides twice as many as there are files."""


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

    def text(self, path: str) -> str:
        """Empty for a file that is not there, or is not text."""
        if self.commit:
            spelled = f"{self.workspace.project.folder}/{path}".lstrip("/")
            data = self.workspace.git.run("cat-file", "blob", f"{self.commit}:{spelled}", check=False)
        else:
            data = state.peek(os.path.join(self.workspace.project.root, path), files.LARGEST + 1)
        return files.text_of(data) or ""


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


class Readings:
    """Kept by path and content in one file, with the least recently used first."""

    def __init__(self, workspace: Workspace, rules: Sequence[Rule], in_git: bool) -> None:
        self.workspace, self.rules, self.in_git = workspace, rules, in_git
        self.file = workspace.project.state("readings" if rules else "outlines")
        patterns = [
            os.fsdecode(state.read(file) or b"") for file in packs.files_in(os.path.join(packs.FOLDER, "syntax"))
        ]
        self.stamp = digest(to_json([FORMAT, __version__, sys.version, patterns, rules]))
        self.kept: dict[tuple[str, str], bytes] = {}
        with suppress(OSError, EOFError, ValueError, TypeError):
            stamp, sealed, kept = marshal.loads(state.read(self.file) or b"")
            if (stamp, sealed) == (self.stamp, blob_id(kept, False)):
                self.kept = marshal.loads(kept)

    def of(self, blobs: Mapping[str, str], deadline: float | None = None) -> dict[str, Reading]:
        missing = {path: blob for path, blob in blobs.items() if (path, blob) not in self.kept}
        passing: dict[str, bytes] = {}
        if missing:
            try:
                passing = self._read(missing, deadline)
            finally:
                self._save(blobs)
        return {path: reading.unpack(passing.get(path) or self.kept[path, blob]) for path, blob in blobs.items()}

    def _read(self, missing: Mapping[str, str], deadline: float | None) -> dict[str, bytes]:
        """Gives back those that cannot be kept, such as of a file that changed after it was listed."""
        stored = dict(read_blobs(self.workspace.git, set(missing.values()), files.LARGEST)) if self.in_git else {}
        absent = {path for path, blob in missing.items() if self.in_git and blob not in stored}
        passing = {path: reading.pack(reading.blank(path, "not fetched")) for path in absent}
        work = [(path, stored.get(blob)) for path, blob in missing.items() if path not in absent]
        results = spread(partial(_one, self.workspace.project.root, self.rules), work, "Reading")
        for (path, _), (blob, packed) in zip(work, results, strict=True):
            if blob in ("", missing[path]):
                self.kept[path, missing[path]] = packed
            else:
                passing[path] = packed
            if deadline is not None and time.monotonic() > deadline:
                raise TimeoutError("the files were not all read in time")
        return passing

    def _save(self, blobs: Mapping[str, str]) -> None:
        for key in blobs.items():
            if key in self.kept:
                self.kept[key] = self.kept.pop(key)
        size = 2 * len({path for path, _ in self.kept} if self.in_git else blobs) + SPARE
        kept = marshal.dumps(dict(list(self.kept.items())[-size:]))
        with suppress(OSError):  # Only speed is lost.
            state.write(self.file, marshal.dumps((self.stamp, blob_id(kept, False), kept)))


def _one(root: str, rules: Sequence[Rule], file: tuple[str, bytes | None]) -> tuple[str, bytes]:
    """With the blob id of what was read from the working tree."""
    path, data = file
    blob = ""
    if data is None:
        blob = _blob(data := state.peek(os.path.join(root, path), files.LARGEST + 1))
    try:
        return blob, reading.pack(reading.read(path, data, rules))
    except Exception as error:  # Our own crash on one file must not end the survey.
        return "none", reading.pack(reading.blank(path, f"could not be read ({type(error).__name__})"))


def _blob(data: bytes) -> str:
    """As git would store it with line ends normalised, so that a commit shares the readings of the working tree."""
    return blob_id(data.replace(b"\r\n", b"\n"), False)


def _by_name(path: str, size: int) -> Reading | None:
    """For a file that need not be opened."""
    if files.is_a("foreign", path):
        return reading.blank(path, "minified" if ".min." in path else "generated or vendored")
    if files.is_a("fixtures", path):
        return reading.blank(path)
    return reading.blank(path, "too large") if size > files.LARGEST else None


def _present(workspace: Workspace) -> Iterator[tuple[str, str | Reading]]:
    """Each path with its blob id, or with all that there is to say of it."""
    project = workspace.project
    prefix = f"{project.folder}/".lstrip("/")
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
            yield path, _by_name(path, info.st_size) or _blob(state.peek(full, files.LARGEST + 1))


def _committed(workspace: Workspace, commit: str) -> Iterator[tuple[str, str | Reading]]:
    prefix = f"{workspace.project.folder}/".lstrip("/")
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
