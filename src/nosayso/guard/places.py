"""Which files are nobody's work, going by where they are and what they are called."""

from __future__ import annotations

import os

from nosayso.guard.effect import fits_any, within
from nosayso.guard.tables import table, words
from nosayso.kernel import state

EXECUTABLES = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\x00")

_folders: dict[tuple[str, str], list[str]] = {}


def home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def folders(key: str) -> list[str]:
    if (known := (key, os.path.expanduser("~"))) not in _folders:
        _folders[known] = [os.path.realpath(os.path.expanduser(folder)) for folder in words("places", key)]
    return _folders[known]


def is_scratch(path: str) -> bool:
    """Whether a real path outside the project is in a temp folder or a cache. A home folder may itself be in one."""
    if any(within(path, cache) for cache in folders("caches")):
        return True
    named = [os.path.realpath(os.environ[name]) for name in ("TMPDIR", "TEMP", "TMP") if os.environ.get(name)]
    temps = [folder for folder in (*folders("temp"), *named) if within(path, folder)]
    return any(within(folder, home()) or not (within(path, home()) or within(home(), path)) for folder in temps)


def is_named(name: str, key: str) -> bool:
    listing = table()["places"][key]
    return name in listing.split() or fits_any(name, [word for word in listing.split() if "*" in word])


def is_litter(name: str) -> bool:
    return is_named(name, "litter")


def is_output(name: str) -> bool:
    """For a file or a folder that git ignores."""
    return is_litter(name) or is_named(name, "output_folders") or is_named(name, "output")


def is_compiled(path: str) -> bool:
    return state.peek(path, 4) in EXECUTABLES


def real(path: str) -> str:
    """The path itself, not what it links to, in its real folder."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def shown(path: str, root: str) -> str:
    """A path as a message spells it."""
    if within(path, root) and path != root:
        return os.path.relpath(path, root).replace(os.sep, "/")
    return f"~{path[len(home()) :]}".replace(os.sep, "/") if within(path, home()) else path
