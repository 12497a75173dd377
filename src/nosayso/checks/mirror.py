"""A copy of a working tree that is kept, and brought up to date by comparing what `stat` says of both."""

from __future__ import annotations

import marshal
import math
import os
import shutil
import stat
import sys
import time
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from nosayso import __version__
from nosayso.checks.borrow import Entry, Kind, Lender, carry, is_folder
from nosayso.checks.survey import UNSURE, stamp, survey
from nosayso.kernel import prune, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.removal import remove
from nosayso.kernel.secrets import is_secret_path
from nosayso.kernel.status import ignored_or_litter
from nosayso.kernel.tree import SETTLED, changed_at

_VERSION = (state.FORMAT, __version__, sys.version)
_COPIERS = 4


class Mirror:
    """The whole copy is looked over after each use. What lacks stamps, or has outlived them, is copied or removed."""

    def __init__(self, git: Git, top: str, notes: str) -> None:
        self.git, self.origin, self.top, self.notes = git, git.top, top, notes
        self._theirs: dict[str, int] = {}
        self._ours: dict[str, int] = {}
        self._ignored: set[str] = set()
        self._folders: set[str] = set()
        self._private: set[str] = set()
        self._lender: Lender | None = None
        self._is_shelved = True
        self.is_whole = True
        with suppress(EOFError, ValueError, TypeError):
            version, *kept = marshal.loads(state.read(notes) or b"")
            if version == _VERSION:
                self._theirs, self._ours, self._ignored, self._folders = kept

    def renew(self, seconds: float = math.inf) -> None:
        """Undoes whatever was done to the copy. The working tree is looked at only the first time, for so long."""
        if not self.is_whole:
            return
        if os.path.islink(self.top) or os.path.isfile(self.top):
            os.unlink(self.top)
        state.make_folder(self.top)
        if self._lender:
            self._mend(survey(self.top, self._ours)[0])
            return
        with ThreadPoolExecutor() as pool:
            listing, theirs = pool.submit(ignored_or_litter, self.git), pool.submit(survey, self.origin, self._theirs)
            # Nothing of ours has run in it since it was shelved, but a disk cleaner may have taken things away.
            folders = {folder: self._ours[folder] for folder in self._folders}
            changed = [*survey(self.top, folders)[0], *theirs.result()[0]]
        earlier, self._ignored = self._ignored, listing.result()
        self._lender = Lender(self.origin, self._ignored)
        self._mend(changed, doomed=earlier ^ self._ignored, until=time.monotonic() + seconds)
        self._is_shelved = False

    def shelve(self) -> int:
        """Leaves only what is fit to keep: no change, and nothing that may be secret. Gives its size."""
        changed, size = survey(self.top, self._ours)
        self._mend(changed, doomed=self._private, fill=False)
        folders = {folder for folder in self._folders if folder in self._ours}
        state.write(self.notes, marshal.dumps((_VERSION, self._theirs, self._ours, self._ignored, folders)))
        return size

    def _mend(
        self, changed: Iterable[str], doomed: Collection[str] = (), fill: bool = True, until: float = math.inf
    ) -> None:
        """Works down from the top through real folders, so that no link can lead it out of the copy."""
        for path in (*changed, *doomed):
            while path:
                self._theirs.pop(path, None)
                self._ours.pop(path, None)
                path = path.rpartition("/")[0]
        folders: list[tuple[str, Kind]] = [("", "own")]
        files: list[tuple[str, Entry, Kind]] = []
        visited: dict[str, int] = {}
        for folder, kind in folders:
            visited[folder] = _settled_stamp(os.path.join(self.origin, folder))
            for path, entry, inner, present in self._reconcile(folder, kind, doomed):
                if fill and (inner == "lent" or (not present and is_secret_path(path) and not is_folder(entry))):
                    self._private.add(path)
                if not (present or fill):
                    continue
                if is_folder(entry):
                    os.makedirs(os.path.join(self.top, path), exist_ok=True)
                    folders.append((path, inner))
                else:
                    files.append((path, entry, inner))
        self._folders.update(visited)
        _check_room(self.top, (entry for _, entry, _ in files))
        with ThreadPoolExecutor(_COPIERS) as pool:
            list(pool.map(lambda number: self._copy(files[number::_COPIERS], until), range(_COPIERS)))
        for folder in filter(None, visited) if fill and self.is_whole else ():
            self._theirs[folder], self._ours[folder] = visited[folder], _settled_stamp(os.path.join(self.top, folder))

    def _reconcile(self, folder: str, kind: Kind, doomed: Collection[str]) -> list[tuple[str, Entry, Kind, bool]]:
        """Removes what does not belong in one folder. Gives what it lacks, and the folders in it that need a look."""
        assert self._lender
        wanted = {path: (entry, inner) for path, entry, inner in self._lender.children(folder, kind)}
        if os.stat(twin := os.path.join(self.top, folder)).st_mode & stat.S_IRWXU != stat.S_IRWXU:
            os.chmod(twin, 0o755)  # Not otherwise, as it would unsettle the folder's stamp.
        present = set()
        for entry in list(os.scandir(twin)):
            path = f"{folder}/{entry.name}" if folder else entry.name
            belongs = path in wanted and path not in doomed
            if belongs and (is_folder(wanted[path][0]) if is_folder(entry) else path in self._ours):
                present.add(path)
            else:
                self._remove(entry, kind == "installed" or entry.name in self._lender.rules["installed"])
        sound = {path for path in present if path in self._ours}
        return [(path, entry, inner, path in present) for path, (entry, inner) in wanted.items() if path not in sound]

    def _remove(self, entry: Entry, is_installed: bool) -> None:
        """Packages may take minutes to remove. In a shelved copy they hold no secret, and can wait in the trash."""
        if is_installed and self._is_shelved and is_folder(entry):
            with suppress(OSError):
                prune.throw_away(entry.path)
        remove(entry.path)
        if os.path.lexists(entry.path):
            raise OSError(f"{entry.path} could not be removed")

    def _copy(self, files: Iterable[tuple[str, Entry, Kind]], until: float) -> None:
        """Each call gets on by a file at least."""
        for number, (path, entry, kind) in enumerate(files):
            if number and time.monotonic() > until:
                self.is_whole = False
                return
            self._theirs[path] = UNSURE
            with suppress(FileNotFoundError, PermissionError):  # It has gone since it was listed, or is not for us.
                before = _settled_stamp(entry.path)
                if carry(self.origin, self.top, path, entry, kind):
                    info = os.lstat(os.path.join(self.top, path))
                    is_coarse = info.st_ctime_ns % 10**9 == 0  # A write within the same second would not show.
                    self._theirs[path], self._ours[path] = before, UNSURE if is_coarse else stamp(info)


def _check_room(top: str, entries: Iterable[Entry]) -> None:
    """A copy too large to keep would be made again at every stop."""
    size = 0
    for entry in entries:
        with suppress(OSError):
            size += entry.stat(follow_symlinks=False).st_size
    if size > min(prune.COPY_BYTES, shutil.disk_usage(top).free // 2):
        raise Problem(f"there is no room for a copy of the project ({size / 1e9:.1f} GB)")


def _settled_stamp(path: str) -> int:
    try:
        info = os.lstat(path)
    except FileNotFoundError:
        return UNSURE
    return stamp(info) if changed_at(info) < time.time() - SETTLED else UNSURE
