"""How an index learns that files have changed, at a cost that a hook can bear.

Each file of a small bundle is looked at every time. Of a large one, a hook looks only at the folders, whose times move
when git or an editor adds, removes or replaces a file. Then, and every few minutes for a file that was changed in
place, it leaves the work to a process of its own and goes on with the index as it is.
"""

from __future__ import annotations

import os
import time
from _sqlite3 import Error

from nosayso.kernel import state
from nosayso.kernel.lean import Json, Record, from_json, to_json
from nosayso.memory import files
from nosayso.memory.index import Index, stamp
from nosayso.memory.registry import Source

SMALL, SMALL_BYTES = 200, 500_000
"""The most files and folders, and the most text, that a hook indexes itself."""
MOST_FOLDERS = 500
INTERVAL = 300


class Sweep(Record):
    changed: dict[str, int]
    """With their stamps."""
    gone: list[str]
    facts: Json


def look(index: Index) -> Sweep:
    """At every file. A stamp is taken before what it stands for is read, so a change meanwhile shows next time."""
    began, folders, found = time.time(), {"": stamp(index.folder)}, {}
    for name, item in files.walk(index.folder):
        if files.is_entry(item):
            found[name] = stamp(item.path)
        elif item.is_dir() and len(folders) < MOST_FOLDERS:
            folders[name] = stamp(item.path)
    known = dict(index.rows("SELECT name, stamp FROM entries") if index.rows("SELECT 1 FROM sqlite_master") else ())
    changed = {name: now for name, now in sorted(found.items()) if known.get(name) != now}
    return Sweep(changed, list(known.keys() - found), {"time": began, "entries": len(found), "folders": folders})


def catch_up(index: Index, doubt: bool = False) -> None:
    """For a hook. With `doubt`, the folders' times are not enough."""
    try:
        swept = index.swept()
        if swept.get("entries", 0) <= SMALL and _is_small(index.folder):
            if doubt or (sweep := look(index)).changed or sweep.gone:
                _update(index)
        elif doubt or _may_have_changed(index.folder, swept):
            _start_update(index)
    except (TimeoutError, Error):  # Another process is at it, or a sandbox forbids it.
        pass


def _is_small(folder: str) -> bool:
    size = 0
    for count, (_, item) in enumerate(files.walk(folder)):
        size += item.stat().st_size if files.is_entry(item) else 0
        if count >= SMALL or size > SMALL_BYTES:
            return False
    return True


def _may_have_changed(folder: str, swept: Json) -> bool:
    if abs(time.time() - swept.get("time", 0)) >= INTERVAL:
        return True
    return any(stamp(os.path.join(folder, name)) != then for name, then in swept["folders"].items())


def _update(index: Index) -> None:
    from nosayso.memory.indexing import update

    update(index)


def _start_update(index: Index) -> None:
    from nosayso.kernel.background import start

    with state.Lock(f"{index.file}.lock", wait=0):
        pass
    start(_update_source, to_json(index.source))


def _update_source(source: str) -> None:
    _update(Index(Source(**from_json(source))))
