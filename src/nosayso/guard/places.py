"""Which files are nobody's work, going by where they are and what they are called."""

from __future__ import annotations

import os

from nosayso.guard.effect import fits_any, names_in, within
from nosayso.guard.tables import table, words
from nosayso.kernel import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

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


def from_top(path: str, top: str) -> str | None:
    """A path as git spells it. None if it lies outside."""
    return path[len(top) :].strip(os.sep).replace(os.sep, "/") if within(path, top) else None


def as_on_disk(paths: Iterable[str], top: str) -> list[str]:
    """Windows and macOS find a file by any letter case, but git knows it by one."""
    listings: dict[str, dict[str, str]] = {}

    def spelled(path: str) -> str:
        if len(path) <= len(top):
            return top
        folder, name = os.path.split(path)
        if (folder := spelled(folder)) not in listings:
            names = names_in(folder)
            listings[folder] = {name.casefold(): name for name in names} | {name: name for name in names}
        return os.path.join(folder, listings[folder].get(name) or listings[folder].get(name.casefold(), name))

    return [spelled(path) if within(path, top) else path for path in paths]


def shown(path: str, root: str) -> str:
    """A path as a message spells it."""
    if inside := from_top(path, root):
        return inside
    return f"~{path[len(home()) :]}".replace(os.sep, "/") if within(path, home()) else path
