"""Keeps old caches from fooling a run, and a run from littering the tree."""

from __future__ import annotations

import os
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from nosayso.checks.runners import table
from nosayso.kernel.git import Git
from nosayso.kernel.project import find
from nosayso.kernel.removal import remove

FOREIGN = frozenset({"node_modules", "site-packages", "target", "vendor"})


def walk(root: str) -> Iterator[tuple[str, list[str]]]:
    """The project's own folders, each with its files."""
    for folder, folders, files in os.walk(root):
        is_venv = "pyvenv.cfg" in files
        folders[:] = [name for name in folders if not (is_venv or _is_foreign(name))]
        yield folder, files


def _is_foreign(name: str) -> bool:
    return name in FOREIGN or name.startswith(".")


def drop_stale_bytecode(root: str) -> None:
    """Python trusts a .pyc whose source has the same size and the same time to the second, though it has changed."""
    for folder, compiled in _bytecode(root):
        with suppress(OSError):
            source = os.stat(f"{folder}/{compiled.name.partition('.')[0]}.py")
            if max(source.st_mtime_ns, source.st_ctime_ns) >= compiled.stat().st_mtime_ns:
                with open(compiled, "rb") as file:
                    stamp = file.read(16)[8:]
                if stamp == struct.pack("<II", int(source.st_mtime) % 2**32, source.st_size % 2**32):
                    os.unlink(compiled)


def _bytecode(root: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each with the folder of its source. Most files lie in folders with a link count of 2, which hold no folder."""
    folders = [root]
    for folder in folders:
        with suppress(OSError):
            inner = [entry for entry in os.scandir(folder) if entry.is_dir(follow_symlinks=False)]
            for entry in () if os.path.exists(f"{folder}/pyvenv.cfg") else inner:
                if entry.name == "__pycache__":
                    yield from ((folder, compiled) for compiled in list(os.scandir(entry)))
                elif not _is_foreign(entry.name) and entry.stat().st_nlink != 2:
                    folders.append(entry.path)


def outlast(started: float) -> None:
    """mypy tells a file's versions apart by whole seconds, so a copy may not change again in the second of a run."""
    time.sleep(min(1, max(0, int(started) + 1 - time.time())))


@contextmanager
def without_litter(folders: list[str]) -> Iterator[None]:
    paths = [os.path.join(folder, name) for folder in folders for name in table()["environment"]["litter"]]
    paths += _turbo_logs(folders)
    absent = [path for path in paths if not os.path.lexists(path)]
    try:
        yield
    finally:
        for path in filter(_is_litter, absent):
            remove(path)


def _turbo_logs(folders: list[str]) -> list[str]:
    """Turbo keeps a folder of logs in each package."""
    top = next((up for up in folders for end in ("json", "jsonc") if os.path.exists(f"{up}/turbo.{end}")), "")
    if not (top and (project := find(top)).top):
        return []
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--full-name", "--", top)
    manifests = [path for path in Git(project).fields(*listing, check=False) if path.endswith("/package.json")]
    return [os.path.join(project.top, os.path.dirname(path), ".turbo") for path in manifests]


def _is_litter(path: str) -> bool:
    """Somebody may have checked out or written something of that name while the check ran."""
    folder, name = os.path.split(path)
    if not os.path.lexists(path) or ((project := find(folder)).top and Git(project).text("ls-files", "--", path)):
        return False
    inside = os.listdir(path) if os.path.isdir(path) else []
    if name == "node_modules":  # Vitest makes one just for its cache.
        return all(entry.startswith(".") for entry in inside)
    marks = table()["environment"]["litter_marks"].get(name)
    return not marks or not set(marks).isdisjoint(inside)
