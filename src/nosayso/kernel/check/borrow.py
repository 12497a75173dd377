"""Gives a scratch copy of a tree the ignored files that its tests need."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from nosayso.kernel import packs
from nosayso.kernel.lean import Json

LARGEST = 100 << 20
MOST_FILES = 5000
"""An ignored folder beyond these limits is taken for build output or data, unless it holds installed packages."""
LINKED = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".map", ".md", ".node", ".wasm", ".go", ".rs", ".php", ".zip")
"""Installed code, which nothing rewrites. Tools do keep state among installed packages, in files of other kinds."""


def borrow(origin: str, copy: str, ignored: Sequence[str]) -> None:
    """`ignored` are paths from `origin`, as git lists them. What `copy` already has is left as it is."""
    origin, copy, rules = os.path.realpath(origin), os.path.realpath(copy), packs.load("projects")["borrow"]
    listed = [path.rstrip("/") for path in ignored]
    whole = set(listed)
    for path in listed:
        parts = path.split("/")
        repeated = any("/".join(parts[:depth]) in whole for depth in range(1, len(parts)))
        inside = os.path.join(os.path.realpath(os.path.join(copy, *parts[:-1])), "").startswith(copy + os.sep)
        if inside and not repeated and not _is_skipped(origin, parts, rules):
            for name, installed in _affordable(origin, os.path.join(*parts), rules):
                with suppress(OSError):  # It may have gone since it was listed, or be a socket.
                    _lend(origin, copy, name, installed)


def _is_skipped(origin: str, parts: list[str], rules: Json) -> bool:
    """git lists a folder that ignores its own content, as a venv does, file by file."""
    folders = (os.path.join(origin, *parts[:depth]) for depth in range(1, len(parts)))
    return not set(parts[:-1]).isdisjoint(rules["skipped"]) or any(_is_marked(folder, rules) for folder in folders)


def _is_marked(folder: str, rules: Json) -> bool:
    return any(os.path.lexists(os.path.join(folder, marker)) for marker in rules["markers"])


def _affordable(origin: str, path: str, rules: Json) -> list[tuple[str, bool]]:
    found, size, count = [], 0, 0
    for name, installed in _files(origin, path, rules, not set(path.split(os.sep)).isdisjoint(rules["installed"])):
        found.append((name, installed))
        if not installed:
            with suppress(OSError):
                size, count = size + os.lstat(os.path.join(origin, name)).st_size, count + 1
            if size > LARGEST or count > MOST_FILES:
                return []
    return found


def _files(origin: str, path: str, rules: Json, installed: bool) -> Iterator[tuple[str, bool]]:
    """Each file and link at or under a path, and whether it is part of an installed package."""
    full, name = os.path.join(origin, path), os.path.basename(path)
    may_be_litter = not installed or name.startswith(".")
    if may_be_litter and (name in rules["skipped"] or name.endswith(tuple(rules["suffixes"]))):
        return
    if _target(full) or not os.path.isdir(full):
        yield path, installed
    elif installed or not _is_marked(full, rules):
        with suppress(OSError):
            for child in os.listdir(full):
                yield from _files(origin, os.path.join(path, child), rules, installed or child in rules["installed"])


def _target(path: str) -> str:
    """Where a symbolic link or a Windows junction points."""
    try:
        return os.readlink(path)
    except (OSError, ValueError):
        return ""


def _lend(origin: str, copy: str, name: str, installed: bool) -> None:
    source, twin = os.path.join(origin, name), os.path.join(copy, name)
    if os.path.lexists(twin):
        return
    os.makedirs(os.path.dirname(twin), exist_ok=True)
    if target := _target(source):
        _reproduce_link(source, twin, target, origin, copy)
    elif installed and (name.endswith(LINKED) or os.path.getsize(source) > 1 << 20):
        try:
            os.link(source, twin)
        except OSError:
            shutil.copy2(source, twin)
    elif installed and os.path.basename(os.path.dirname(name)) == ".bin":
        # pnpm writes the project's absolute path into each launcher.
        with open(source, "rb") as launcher, open(twin, "wb") as moved:
            moved.write(launcher.read().replace(os.fsencode(origin + os.sep), os.fsencode(copy + os.sep)))
        shutil.copymode(source, twin)
    elif os.path.isfile(source):
        shutil.copy2(source, twin)


def _reproduce_link(source: str, twin: str, target: str, origin: str, copy: str) -> None:
    """A link to a place in the project points to that place in the copy."""
    goal = os.path.normpath(os.path.join(os.path.dirname(source), target.removeprefix("\\\\?\\")))
    goal = goal if (goal + os.sep).startswith(origin + os.sep) else os.path.realpath(goal)
    goal = copy + goal[len(origin) :] if (goal + os.sep).startswith(origin + os.sep) else goal
    if sys.platform == "win32" and os.path.isdir(source):
        import _winapi  # A junction needs no privilege, which a symbolic link does.

        os.makedirs(goal, exist_ok=True)
        _winapi.CreateJunction(goal, twin)
    else:
        os.symlink(goal, twin)
