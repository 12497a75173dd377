"""Path patterns, in the one spelling that every agent reads alike: from the root, with no braces and no commas."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from nosayso.kernel.globs import forward
from nosayso.teach.place import Place

MOST = 200
EVERYTHING = {"**", "**/*", "**/**"}
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_WILD = re.compile(r"[*?[]")


def spelled(given: object, place: Place) -> tuple[str, ...]:
    """From patterns as in .gitignore, in a list or with commas. A `ValueError` says what is wrong with them."""
    patterns = re.split(r",(?![^{]*\})", given) if isinstance(given, str) else given
    if not isinstance(patterns, list) or not all(isinstance(one, str) for one in patterns):
        raise ValueError('it must be a list of patterns, such as ["src/**"]')
    found = [_anchored(one, place) for pattern in patterns for one in _expanded(pattern.strip()) if one]
    if not found:
        raise ValueError("it names no path. Give one, or delete the field to load the text always")
    return tuple(dict.fromkeys(found))


def folder_of(glob: str, place: Place) -> str:
    """The deepest folder that exists and holds every match."""
    folder = ""
    for name in glob.split("/")[:-1]:
        if "*" in name or not os.path.isdir(file := place.file(f"{folder}{name}")) or os.path.islink(file):
            break
        folder += f"{name}/"
    return folder


def missing_folder(glob: str, place: Place) -> str:
    folder = folder_of(glob, place)
    name, slash, _ = glob.removeprefix(folder).partition("/")
    return folder + name if slash and not _WILD.search(name) and not os.path.isdir(place.file(folder + name)) else ""


def covering(patterns: tuple[str, ...]) -> Iterator[str]:
    """The patterns that plainly match all that one of these does."""
    yield from patterns
    for pattern in patterns:
        *folders, name = pattern.split("/")
        for depth in range(len(folders) + 1):
            yield from ("/".join([*folders[:depth], rest]) for rest in ("**", "**/*", f"**/{name}"))


def _expanded(pattern: str) -> Iterator[str]:
    waiting, count = [pattern], 1
    for one in waiting:
        if found := _BRACES.search(one):
            if (count := count + found[1].count(",")) > MOST or len(waiting) > 10 * MOST:
                raise ValueError(f"`{pattern[:80]}` stands for too many patterns. Use fewer braces")
            waiting += [one[: found.start()] + choice.strip() + one[found.end() :] for choice in found[1].split(",")]
        else:
            yield one


def _anchored(pattern: str, place: Place) -> str:
    path = forward(pattern).replace(",", "?")
    if path.startswith("!"):
        raise ValueError(f"most agents cannot leave out `{pattern[1:]}`. Name the paths that the text is for")
    if ".." in path.split("/") or re.match(r"~/|\w:/", path) or not path.isprintable():
        raise ValueError(f"`{pattern}` is not a path from the project's root")
    name = "/".join(part for part in path.split("/") if part not in ("", "."))
    if not name or (os.path.isdir(place.file(name)) and place.project):
        return f"{name}/**".lstrip("/")
    anywhere = "**/" if "/" not in path.rstrip("/") and name != "**" else ""
    return anywhere + name + "/**" * path.endswith("/")
