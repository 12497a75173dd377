"""The committed files that lie still, which are most of a large tree. Snapshots share one record of them.

Python takes several times as long as git to `stat` them all. So the record comes with an index of our own, against
which git names each file that has been touched in any way, a change of mode or of line ends included.
"""

from __future__ import annotations

import os
import stat
import struct
import sys
import time
from functools import lru_cache

from nosayso.guard.undo.entries import ABSENT, Files
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import from_json, to_json
from nosayso.kernel.tree import SETTLED, Store, blob_id, changed_at, stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from nosayso.kernel.git import Git
    from nosayso.kernel.project import Project

_EVERY_TOUCH = ("-c", "core.trustCtime=true", "-c", "core.checkStat=default", "-c", "core.fileMode=false")


class Baseline:
    def __init__(self, record: str = "", index: str = "") -> None:
        """From its two files in the store. Without them it is empty."""
        try:
            fields = from_json((state.read(record) or b"").decode()) if record else {}
        except ValueError as error:
            raise Problem(f"{record} is missing or damaged. The next prompt takes a new snapshot.") from error
        self.head: str = fields.get("head", "")
        self.folders: dict[str, tuple[str, list[str], str]] = fields.get("folders", {})
        """By path: its stamp, the other names in it, and its files in one text that is split only if need be."""
        self._files: dict[str, Files] = {}
        self._index, self._asked, self._touched = index, 0.0, set[str]()

    def files_in(self, folder: str) -> Files:
        """By path: the entry and the stamp."""
        if folder not in self._files:
            parts = self.folders[folder][2].split("/") if folder in self.folders else []
            rows = zip(parts[::3], parts[1::3], parts[2::3], strict=False)
            self._files[folder] = {join(folder, name): (entry, stamp) for name, entry, stamp in rows}
        return self._files[folder]

    def files(self) -> Files:
        return {path: file for folder in self.folders for path, file in self.files_in(folder).items()}

    def file(self, path: str) -> Sequence[str]:
        return self.files_in(path.rpartition("/")[0]).get(path, ABSENT)

    def other_names(self, folder: str, info: os.stat_result) -> list[str] | None:
        """What else is in a folder, if no name has come or gone."""
        stamp, names, _ = self.folders.get(folder, ("", [], ""))
        return names if stamp == stamp_of(info) else None

    def touched(self, git: Git, since: float) -> set[str]:
        """The files that are no longer as they were, by an answer no older than this moment."""
        if self.folders and not since < self._asked <= time.time():
            began, aside = time.time(), git.aside(git.top, self._index)
            try:
                self._touched = set(aside.fields(*_EVERY_TOUCH, "diff-files", "-z", "--name-only"))
                os.stat(self._index)  # Git takes a missing index for an empty one.
            except (Problem, OSError):
                self._touched = set(self.files())
            self._asked = began
        return self._touched


@lru_cache(maxsize=1)
def load(project: Project, *copies: str) -> Baseline:
    """From the entries that `make` gave. They name its files by content, so one reading is enough."""
    return Baseline(*(project.state("objects", copy.split()[1]) for copy in copies))


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def make(project: Project, head: str, files: Files, folders: Iterable[str], read_at: float) -> list[str]:
    """Stores a baseline of those files that were at rest when they were read, and are so still. Returns its copies."""
    top = project.top or project.root
    infos: dict[str, os.stat_result] = {}
    record = {}
    for folder in folders:
        try:
            info, names = os.lstat(full := os.path.join(top, folder)), os.listdir(full)
            paths = {name: path for name in names if (path := join(folder, name)) in files}
            found = {name: os.lstat(os.path.join(full, name)) for name in paths}
        except OSError:
            continue
        still = {n: paths[n] for n, now in found.items() if _stamp_at_rest(now, read_at) == files[paths[n]][1]}
        infos |= {path: found[name] for name, path in still.items()}
        text = "/".join(part for name, path in still.items() for part in (name, *files[path]))
        record[folder] = (_stamp_at_rest(info, read_at), [name for name in names if name not in still], text)
    store, copies = Store(project, room=sys.maxsize), []
    for data in (to_json({"head": head, "folders": record}).encode(), _index(infos, files, len(head) == 64)):
        store.keep(blob := blob_id(data, long=False), data)
        copies.append(f"100600 {blob}")
    return copies


def _stamp_at_rest(info: os.stat_result, moment: float) -> str:
    """Git compares whole seconds, so a file is safe with it only if its next change must fall in a later one."""
    return stamp_of(info) if changed_at(info) < moment - SETTLED else ""


def _index(infos: dict[str, os.stat_result], files: Files, long_ids: bool) -> bytes:
    """Version 2 of gitformat-index(5). Git itself would write one only by reading every file again."""
    import hashlib

    data = bytearray(struct.pack(">4sII", b"DIRC", 2, len(infos)))
    for name, path in sorted((os.fsencode(path), path) for path in infos):
        info = infos[path]
        times = (*divmod(info.st_ctime_ns, 10**9), *divmod(info.st_mtime_ns, 10**9))
        place = (0, 0) if sys.platform == "win32" else (info.st_dev, info.st_ino)  # As Git for Windows has them.
        numbers = (*times, *place, stat.S_IFREG | 0o644, info.st_uid, info.st_gid, info.st_size)
        row = struct.pack(">10I", *[number & 0xFFFFFFFF for number in numbers])
        row += bytes.fromhex(files[path][0].split()[2]) + struct.pack(">H", min(len(name), 0xFFF)) + name
        data += row + bytes(8 - len(row) % 8)
    return bytes(data) + hashlib.new("sha256" if long_ids else "sha1", data).digest()
