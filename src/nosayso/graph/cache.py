"""The readings of a project's files, each made once and then kept."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from nosayso.diff import files
from nosayso.graph import listing, reading
from nosayso.graph.reading import Reading
from nosayso.graph.store import Store
from nosayso.kernel import state
from nosayso.kernel.parallel import spread
from nosayso.kernel.rule import Rule
from nosayso.kernel.tree import Workspace, read_blobs

SPARE = 2000
"""Readings that are kept for other revisions, besides as many as there are files."""


class Readings:
    """Kept by path and content in one table, with the least recently used first."""

    def __init__(self, workspace: Workspace, store: Store, rules: Sequence[Rule], in_git: bool) -> None:
        self.workspace, self.store, self.rules, self.in_git = workspace, store, rules, in_git
        self.kept: dict[tuple[str, str], dict[str, Any]] = store.load("readings")
        self.unkept: dict[str, Reading] = {}
        """Those that are not of the content that was listed, as when a file has changed since."""

    def of(self, listed: Mapping[str, str], deadline: float | None = None) -> dict[str, Reading]:
        if missing := {path: name for path, name in listed.items() if (path, name) not in self.kept}:
            try:
                self._read(missing, deadline)
            finally:
                self._save(listed)
        return {path: self.unkept.get(path) or Reading(**self.kept[path, name]) for path, name in listed.items()}

    def _read(self, missing: Mapping[str, str], deadline: float | None) -> None:
        blobs = {path: name for path, name in missing.items() if " " not in name}
        for path in missing.keys() - blobs.keys():
            reason = missing[path].partition(" ")[2]
            blank = Reading(path, "other", skipped=reason) if reason == listing.NESTED else reading.blank(path, reason)
            self.kept[path, missing[path]] = vars(blank)
        stored = dict(read_blobs(self.workspace.git, set(blobs.values()), files.LARGEST)) if self.in_git else {}
        absent = (path for path, blob in blobs.items() if self.in_git and blob not in stored)
        self.unkept |= {path: reading.blank(path, "not fetched") for path in absent}
        work = [(path, stored.get(blob)) for path, blob in blobs.items() if path not in self.unkept]
        results = spread(partial(_read_one, self.workspace.project.root, self.rules), work, "Reading")
        for (path, _), (blob, found) in zip(work, results, strict=True):
            if blob in ("", blobs[path]):
                self.kept[path, blobs[path]] = vars(found)
            else:
                self.unkept[path] = found
            if deadline is not None and time.monotonic() > deadline:
                raise TimeoutError("the files were not all read in time")

    def _save(self, listed: Mapping[str, str]) -> None:
        for key in listed.items():
            if key in self.kept:
                self.kept[key] = self.kept.pop(key)
        size = len({path for path, _ in self.kept} if self.in_git else listed) + SPARE
        self.store.save("readings", dict(list(self.kept.items())[-size:]) if len(self.kept) > size else self.kept)


def _read_one(root: str, rules: Sequence[Rule], file: tuple[str, bytes | None]) -> tuple[str, Reading]:
    """With the blob id of what was read from the working tree."""
    path, data = file
    blob = ""
    if data is None:
        blob = listing.content_id(data := state.peek(os.path.join(root, path), files.LARGEST + 1))
    try:
        return blob, reading.read(path, data, rules)
    except Exception as error:  # Our own crash on one file must not end the survey.
        return "none", reading.blank(path, f"could not be read ({type(error).__name__})")
