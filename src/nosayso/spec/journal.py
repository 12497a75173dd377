"""Changes to several of a person's files, all or none, and one writer at a time.

The journal is a file in their folder, so that it needs no state folder and is shared with any sandbox. It is the lock,
and while an archive is under way it holds what each file was. The move of the change commits the archive: until then,
whoever holds the journal next puts the files back.
"""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.spec.page import encode, read
from nosayso.spec.records import Refusal

NAME = ".nosayso-journal"
Edits = dict[str, tuple[str | None, str | None]]
"""Each file's text before and after. None stands for no file."""


class Journal:
    def __init__(self, folder: str) -> None:
        self.folder = os.path.realpath(folder)
        self.path = os.path.join(self.folder, NAME)

    def settle(self) -> None:
        """For a reader: waits for an archive that is under way, or takes back one that was killed."""
        if os.path.exists(self.path):
            with self.held():
                pass

    @contextmanager
    def held(self) -> Iterator[None]:
        if os.path.islink(self.path):
            raise Problem(f"{self.path} is a link, which nosayso did not make. Delete it.")
        try:
            while True:
                with state.Lock(self.path, wait=30) as descriptor:
                    if os.fstat(descriptor).st_nlink:  # Else the holder before has deleted this one.
                        self._descriptor = descriptor
                        self._recover()
                        try:
                            yield
                        finally:
                            self._recover()
                            if os.name != "nt":
                                os.unlink(self.path)
                        return
        finally:
            if os.name == "nt" and not state.peek(self.path, 1):
                with suppress(OSError):  # Windows deletes no file that anybody has open.
                    os.unlink(self.path)

    def inside(self, path: str) -> str:
        """From the folder, with links followed."""
        real = os.path.realpath(os.path.join(self.folder, path))
        if not real.startswith(self.folder + os.sep):
            raise Refusal("archive_path_outside_root", f"{path} leads out of {self.folder}.", "Replace the link.")
        return real[len(self.folder) + 1 :]

    def commit(self, edits: Edits, source: str, target: str) -> None:
        """Edits the files, then moves `source` to `target`. The journal must be held."""
        self.inside(target)
        entry = {"format": 1, "source": self.inside(source), "edits": {self.inside(f): edits[f] for f in edits}}
        with open(self._descriptor, "wb", closefd=False) as file:
            file.write(json.dumps(entry).encode())
        os.fsync(self._descriptor)
        for path, (before, after) in edits.items():
            if read(path) != before:
                raise Problem(f"{path} was edited meanwhile, so nothing is archived. Run this again.")
            self.put(path, after)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.rename(source, target)

    def put(self, path: str, text: str | None) -> None:
        """Replaces a file whole and keeps its mode, or deletes it with the folders that this leaves empty."""
        path = os.path.join(self.folder, self.inside(path))
        draft = f"{path}{NAME}"
        for old in (draft, path) if text is None else (draft,):
            with suppress(FileNotFoundError, NotADirectoryError):
                _make_writable(old)
                os.unlink(old)
        if text is None:
            with suppress(OSError):
                while os.path.dirname(path := os.path.dirname(path)).startswith(self.folder + os.sep):
                    os.rmdir(path)
            return
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(draft, "xb") as file:
            file.write(encode(text))
        if os.path.exists(path):
            os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            _make_writable(path)
        state.replace(draft, path)

    def _recover(self) -> None:
        with open(self._descriptor, "r+b", closefd=False) as file:
            file.seek(0)
            data = file.read()
            if data.endswith(b"}}"):  # A kill while it was written came before any edit.
                self._take_back(data)
            file.seek(0)
            file.truncate()

    def _take_back(self, data: bytes) -> None:
        try:
            entry = json.loads(data)
            if entry["format"] != 1:
                raise ValueError(f"it has format {entry['format']}")
            if not os.path.lexists(os.path.join(self.folder, entry["source"])):
                return
            for name, (before, after) in entry["edits"].items():
                path = os.path.join(self.folder, self.inside(name))
                now = read(path)  # What is neither text is a person's later edit, and stays.
                if now == after or (now == before and (now is None or os.path.exists(path + NAME))):
                    self.put(path, before)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise Problem(f"{self.path} cannot be read ({error}). Check the specs beside it, and delete it.") from error


def _make_writable(path: str) -> None:
    """Windows neither replaces nor deletes a file that is read-only."""
    if os.name == "nt":
        os.chmod(path, stat.S_IWRITE)
