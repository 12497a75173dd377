"""The readings of a project's files, each made once and then kept."""

from __future__ import annotations

import marshal
import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from nosayso import __version__
from nosayso.diff import files
from nosayso.graph import reading
from nosayso.graph.reading import Reading
from nosayso.kernel import packs, state
from nosayso.kernel.lean import digest, to_json
from nosayso.kernel.parallel import spread
from nosayso.kernel.rule import Rule
from nosayso.kernel.tree import Workspace, blob_id, read_blobs

FORMAT = 3
SPARE = 2000
"""Readings that are kept for other revisions, besides twice as many as there are files."""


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
            stamp, checksum, kept = marshal.loads(state.read(self.file) or b"")
            if (stamp, checksum) == (self.stamp, blob_id(kept, False)):
                self.kept = marshal.loads(kept)

    def of(self, blobs: Mapping[str, str], deadline: float | None = None) -> dict[str, Reading]:
        missing = {path: blob for path, blob in blobs.items() if (path, blob) not in self.kept}
        unkept: dict[str, bytes] = {}
        if missing:
            try:
                unkept = self._read(missing, deadline)
            finally:
                self._save(blobs)
        return {path: reading.unpack(unkept.get(path) or self.kept[path, blob]) for path, blob in blobs.items()}

    def _read(self, missing: Mapping[str, str], deadline: float | None) -> dict[str, bytes]:
        """Gives back those that cannot be kept, such as of a file that changed after it was listed."""
        stored = dict(read_blobs(self.workspace.git, set(missing.values()), files.LARGEST)) if self.in_git else {}
        absent = {path for path, blob in missing.items() if self.in_git and blob not in stored}
        unkept = {path: reading.pack(reading.blank(path, "not fetched")) for path in absent}
        work = [(path, stored.get(blob)) for path, blob in missing.items() if path not in absent]
        results = spread(partial(_read_one, self.workspace.project.root, self.rules), work, "Reading")
        for (path, _), (blob, packed) in zip(work, results, strict=True):
            if blob in ("", missing[path]):
                self.kept[path, missing[path]] = packed
            else:
                unkept[path] = packed
            if deadline is not None and time.monotonic() > deadline:
                raise TimeoutError("the files were not all read in time")
        return unkept

    def _save(self, blobs: Mapping[str, str]) -> None:
        for key in blobs.items():
            if key in self.kept:
                self.kept[key] = self.kept.pop(key)
        size = 2 * len({path for path, _ in self.kept} if self.in_git else blobs) + SPARE
        kept = marshal.dumps(dict(list(self.kept.items())[-size:]))
        with suppress(OSError):  # Only speed is lost.
            state.write(self.file, marshal.dumps((self.stamp, blob_id(kept, False), kept)))


def _read_one(root: str, rules: Sequence[Rule], file: tuple[str, bytes | None]) -> tuple[str, bytes]:
    """With the blob id of what was read from the working tree."""
    path, data = file
    blob = ""
    if data is None:
        blob = content_id(data := state.peek(os.path.join(root, path), files.LARGEST + 1))
    try:
        return blob, reading.pack(reading.read(path, data, rules))
    except Exception as error:  # Our own crash on one file must not end the survey.
        return "none", reading.pack(reading.blank(path, f"could not be read ({type(error).__name__})"))


def content_id(data: bytes) -> str:
    """As git would store it with line ends normalised, so that a commit shares the readings of the working tree."""
    return blob_id(data.replace(b"\r\n", b"\n"), False)
