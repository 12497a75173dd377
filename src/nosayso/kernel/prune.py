"""Keeps a project's state within bounds of age and size.

A copy of a file lives as long as a document names it: one in a run's folder, or one in `snapshots`.
"""

from __future__ import annotations

import os
import time

from nosayso.kernel import clock, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from nosayso.kernel.project import Project

DAY = 86_400
LEDGER_DAYS, LEDGER_BYTES = 90, 200 << 20
SNAPSHOT_DAYS, SNAPSHOT_BYTES = 14, 1 << 30
COPY_DAYS, COPY_BYTES = 7, 4 << 30
"""For the scratch copies of all projects together, as a worktree that is gone never prunes its own."""
GROWTH_BYTES = 100 << 20
"""Once this much has been stored, pruning does not wait for the next day."""
BLOCK = 4096
"""No file takes less room than this."""
UNNAMED_SECONDS = 60
"""A copy is made before the document that names it is written."""
TRASH = "trash"
UNSWEPT = {"projects", "repositories", "archives", "builds", "copy", TRASH}


def note_growth(project: Project, size: int) -> None:
    """The tally is a file with a byte for each block, so that writers need no lock and a reader only its size."""
    with open(state.open_private(project.state("grown"), os.O_WRONLY | os.O_APPEND), "wb", buffering=0) as tally:
        tally.write(bytes(size // BLOCK + 1))


def prune_if_due(project: Project) -> None:
    """The oldest goes first. No ledger of the last day goes, nor the newest document."""
    now, mark, tally = time.time(), project.state("pruned"), project.state("grown")
    grown = os.path.getsize(tally) * BLOCK if os.path.exists(tally) else 0
    if grown < GROWTH_BYTES and os.path.exists(mark) and abs(now - os.path.getmtime(mark)) < DAY:
        empty_trash()  # A sandbox ends the last removal along with its agent.
        return
    for file in (mark, tally):
        state.write(file, b"")
    _prune(project, clock.steady())


def _prune(project: Project, now: float) -> None:
    from nosayso.kernel.removal import remove

    _prune_drafts(project)
    _prune_copies()
    _prune_abandoned(now)
    empty_trash()
    for folder in (state.folder("cache"), project.shared_state("proposals")):
        _unlink(path for path, info in _files(folder).items() if now - info.st_mtime > LEDGER_DAYS * DAY)
    size, of_runs = 0, dict[str, os.stat_result]()
    for ledger in Ledger.all_of(project):
        size, age = size + ledger.size(), now - ledger.last_written()
        if age > LEDGER_DAYS * DAY or (size > LEDGER_BYTES and age > DAY):
            remove(ledger.folder)
        else:
            of_runs |= {path: info for path, info in _files(ledger.folder).items() if path.endswith(".json")}
    snapshots, copies = _files(project.state("snapshots")), _files(project.state("objects"))
    snapshots |= _files(project.state("screenshots"))
    kept = _within_bounds(of_runs | snapshots, copies, now)
    unnamed = [path for path, info in copies.items() if path not in kept and now - info.st_mtime > UNNAMED_SECONDS]
    _unlink([*(snapshots.keys() - kept), *unnamed])


def _unlink(paths: Iterable[str]) -> None:
    for path in paths:
        try:
            os.unlink(path)
        except (FileNotFoundError, PermissionError):  # Another process has removed it, or has it open on Windows.
            pass


def _prune_drafts(project: Project) -> None:
    """Other projects sweep their own, and a copy of a repository is too large to search."""
    for top in (state.folder(), state.data_folder(), project.state(), project.shared_state()):
        for folder, folders, files in os.walk(top):
            folders[:] = () if ".git" in (*folders, *files) else set(folders) - UNSWEPT
            if any(name.endswith(state.DRAFT) for name in files):
                state.sweep(folder)


def _prune_abandoned(now: float) -> None:
    """A working tree that is gone, or in which no agent works any more, never prunes its own."""
    from contextlib import suppress

    builds = _files(state.folder("builds"))
    for folder in list(builds):
        builds |= _files(os.path.join(folder, "turbo"))  # Turbo adds to its cache at each run, and removes nothing.
    doomed = [path for path, info in builds.items() if now - info.st_mtime > COPY_DAYS * DAY]
    for folder in _files(state.folder("projects")):
        inside = _files(folder)
        idle = now - max((info.st_mtime for info in inside.values()), default=now)
        if idle > LEDGER_DAYS * DAY:
            doomed.append(folder)
        elif idle > (SNAPSHOT_DAYS + 1) * DAY:
            doomed += [os.path.join(folder, name) for name in ("objects", "snapshots", "screenshots")]
    for path in doomed:
        with suppress(OSError):  # Windows moves nothing that is open.
            throw_away(path)


def throw_away(path: str) -> None:
    """Removing a large node_modules takes minutes, and moving it no time."""
    if os.path.lexists(path):
        state.make_folder(state.folder(TRASH))
        os.rename(path, state.folder(TRASH, os.urandom(8).hex()))


def empty_trash() -> None:
    if _files(state.folder(TRASH)):
        from nosayso.kernel import background

        background.start(_remove_trash)


def _remove_trash() -> None:
    from nosayso.kernel.removal import remove

    for path in _files(state.folder(TRASH)):
        remove(path)


def keep_copy(project: Project, size: int) -> bool:
    """Makes room for a scratch copy that has just been used, unless it is too large to keep."""
    if size > COPY_BYTES:
        return False
    state.save(project.state("copy.json"), {"size": size, "lock": project.shared_state("check.lock")})
    _prune_copies()
    empty_trash()
    return True


def _prune_copies() -> None:
    from contextlib import suppress
    from glob import escape, glob

    notes: dict[str, os.stat_result] = {}
    for file in glob(os.path.join(escape(state.folder("projects")), "*", "copy.json")):
        with suppress(FileNotFoundError):
            notes[file] = os.stat(file)
    size = 0
    for file, info in sorted(notes.items(), key=lambda item: -item[1].st_mtime):
        with suppress(OSError, KeyError, Problem):  # It is in use, or has just been pruned, or is another version's.
            note = state.load(file)
            size += note["size"]
            if size > COPY_BYTES or time.time() - info.st_mtime > COPY_DAYS * DAY:
                with state.Lock(note["lock"], wait=0):
                    throw_away(file.removesuffix(".json"))
                    os.unlink(file)


def _within_bounds(documents: dict[str, os.stat_result], copies: dict[str, os.stat_result], now: float) -> set[str]:
    """The newest documents that fit, each with all the copies that it names."""
    kept: set[str] = set()
    size, by_blob = 0, {os.path.basename(path).encode(): path for path in copies}
    for path, info in sorted(documents.items(), key=lambda item: clock.order(item[1].st_mtime), reverse=True):
        texts = (state.read(path) or b"").split(b'"')
        named = {by_blob[text[7:]] for text in texts if text[7:] in by_blob} - kept  # An entry is "100644 ID".
        size += info.st_size + sum(max(copies[copy].st_size, BLOCK) for copy in named)
        if now - info.st_mtime > SNAPSHOT_DAYS * DAY or (kept and size > SNAPSHOT_BYTES):
            break
        kept |= {path, *named}
    return kept


def _files(folder: str) -> dict[str, os.stat_result]:
    files = {}
    for item in os.scandir(folder) if os.path.isdir(folder) else ():
        try:
            files[item.path] = item.stat()
        except FileNotFoundError:  # A draft that has taken its name meanwhile.
            pass
    return files
