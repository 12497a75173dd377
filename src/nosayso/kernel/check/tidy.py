"""Keeps old caches from fooling a run, and a run from littering the tree."""

from __future__ import annotations

import os
import shutil
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nosayso.kernel.check.runners import table

FOREIGN = frozenset({"node_modules", "site-packages", "target", "vendor"})


def walk(root: str) -> Iterator[tuple[str, list[str]]]:
    """The project's own folders, each with its files."""
    for folder, folders, files in os.walk(root):
        is_venv = "pyvenv.cfg" in files
        folders[:] = [name for name in folders if not (is_venv or name in FOREIGN or name.startswith("."))]
        yield folder, files


def drop_stale_bytecode(root: str) -> None:
    """Python trusts a .pyc whose source has the same size and the same time to the second, though it has changed."""
    for folder, files in walk(root):
        for name in files if folder.endswith("__pycache__") else ():
            compiled = os.path.join(folder, name)
            with suppress(OSError):
                source = os.stat(os.path.join(os.path.dirname(folder), name.partition(".")[0] + ".py"))
                if max(source.st_mtime_ns, source.st_ctime_ns) >= os.stat(compiled).st_mtime_ns:
                    with open(compiled, "rb") as file:
                        stamp = file.read(16)[8:]
                    if stamp == struct.pack("<II", int(source.st_mtime) % 2**32, source.st_size % 2**32):
                        os.unlink(compiled)


def freshen(copy: str, cache: str) -> None:
    """Cargo and mypy go by file times, so a copy must look newer than each that used the cache before it."""
    marker = Path(cache, "freshened")
    now = max(time.time(), marker.stat().st_mtime + 1 if marker.exists() else 0)
    marker.touch()
    for path in [str(marker), *(os.path.join(folder, name) for folder, files in walk(copy) for name in files)]:
        if not os.path.islink(path):
            os.utime(path, (now, now))


@contextmanager
def without_litter(folders: list[str]) -> Iterator[None]:
    paths = [os.path.join(folder, name) for folder in folders for name in table()["environment"]["litter"]]
    absent = [path for path in paths if not os.path.lexists(path)]
    try:
        yield
    finally:
        for path in filter(os.path.lexists, absent):
            with suppress(OSError):
                if not os.path.isdir(path):
                    os.unlink(path)
                elif not _is_an_install(path):
                    shutil.rmtree(path)


def _is_an_install(path: str) -> bool:
    """Vitest makes a node_modules just for its cache. One with packages in it is somebody's work."""
    return path.endswith("node_modules") and any(not name.startswith(".") for name in os.listdir(path))
