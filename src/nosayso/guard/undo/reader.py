"""Gives each path that a walk has found its entry, and copies the bytes that git does not hold."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Collection

from nosayso.guard.undo.entries import ABSENT, Files, entry_of, not_held, same, with_crlf
from nosayso.guard.undo.walk import Walk, within
from nosayso.kernel.project import Project
from nosayso.kernel.tree import LARGEST_FILE, LARGEST_SNAPSHOT, Store, blob_id, changed_at, stamp_of

PATIENCE = 4.0
"""Seconds of reading files that git calls clean, after which it is believed. The others get as long again."""
MOST_NAMED = 8000
"""Characters of paths in one command line. Windows allows 32,767."""


class Reader:
    def __init__(self, project: Project, walk: Walk, threatened: Collection[str]) -> None:
        self.store, self.git, self.status, self.found = Store(project), walk.git, walk.status, walk.found
        self.threatened = set(threatened)
        self.deadline = time.monotonic() + PATIENCE
        self._blobs: dict[str, str] = {}
        self._sizes: dict[str, str] | None = None

    def files(self, known: Files, settled: float) -> Files:
        """What is `known` of a file holds if it has not changed since before that time."""
        files: Files = {}
        for path, info in self.found.items():
            if stat.S_ISDIR(info.st_mode):
                files[path] = (f"{info.st_mode:06o}", "")
            elif path in known and known[path][1] == stamp_of(info) and changed_at(info) < settled:
                files[path] = known[path]
        unread = {path: info for path, info in self.found.items() if path not in files}
        self._blobs = self._column(2, unread.keys() - self.status.changed.keys())
        for path, info in unread.items():
            files[path] = (self._read(path, info, known.get(path, ABSENT)[0]), stamp_of(info))
        return files

    def _read(self, path: str, info: os.stat_result, known: str) -> str:
        blob = self._blobs.get(path, "")
        largest = LARGEST_SNAPSHOT if within(path, self.threatened) else LARGEST_FILE
        if info.st_size > largest or time.monotonic() > self.deadline + (0 if blob else PATIENCE):
            return f"{info.st_mode:06o} {blob} {blob}" if blob and self._is_believed(path, info) else not_held(info)
        long_ids = len(self.status.head) == 64
        entry, data = entry_of(os.path.join(self.git.top, path), info, long_ids)
        if data is None or same(entry, known):
            return entry if data is None else known
        raw = entry.split()[1]
        if blob == raw or (
            blob and data == with_crlf(data) and blob == blob_id(data.replace(b"\r\n", b"\n"), long_ids)
        ):
            return f"{entry} {blob}"
        return entry if self.store.keep(raw, data) else not_held(info)

    def _is_believed(self, path: str, info: os.stat_result) -> bool:
        """Whether to take git's word that a file is clean."""
        if self._sizes is None:
            self._sizes = self._column(3, self._blobs.keys(), "--long")
        is_as_git_saw = stat.S_ISREG(info.st_mode) and changed_at(info) < self.status.time
        return is_as_git_saw and self._sizes.get(path) == str(info.st_size)

    def _column(self, number: int, paths: Collection[str], *options: str) -> dict[str, str]:
        """What HEAD's listing says of these paths."""
        if not (paths and self.status.head):
            return {}
        named = paths if sum(map(len, paths)) < MOST_NAMED else ()
        lines = self.git.fields("--literal-pathspecs", "ls-tree", "-r", "-z", *options, self.status.head, "--", *named)
        rows = (line.partition("\t") for line in lines)
        return {path: about.split()[number] for about, _, path in rows if path in paths}
