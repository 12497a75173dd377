"""TOML files, the built-in packs among them, and the cache that spares a hook from parsing them."""

from __future__ import annotations

import marshal
import os
import sys

from nosayso import __version__
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "packs")
lender = ""
"""The real state folder, while a throwaway one stands in for it. Its cache is read, and never written."""


def path(name: str) -> str:
    return os.path.join(FOLDER, f"{name}.toml")


def files_in(folder: str) -> list[str]:
    """The TOML files of a folder, in order of name."""
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.lower().endswith(".toml")]
    except FileNotFoundError:
        return []


def parse(file: str) -> Json:
    """A TOML file's content, which is empty if there is no such file."""
    import tomllib

    from nosayso.kernel.encodings import as_utf8

    data = state.read(file, state.LARGEST_WRITTEN) or b""
    try:
        return tomllib.loads(as_utf8(data, file).removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        cause = str(error).replace("at end of document", f"at line {len(data.splitlines())}, the end of the file")
        is_pasted = any(mark.encode() in data for mark in "\xa0“”")
        hint = " Look for a no-break space or a curly quote." * is_pasted
        raise Problem(f"{file}: {cause}.{hint}") from error
    except (ValueError, RecursionError) as error:
        raise Problem(f"{file}: a value is nested too deeply, or a number is too long. Write it plainly.") from error


def load(name: str) -> Json:
    """One built-in pack."""
    return cached(name, [path(name)], lambda: parse(path(name)))


def cached(name: str, sources: Sequence[str], build: Callable[[], Json], also: object = None) -> Json:
    """What `build` makes of some files, kept until they or `also` change. It must be plain data."""
    file = state.folder("cache", key := digest(f"{name} {FOLDER} {sys.version}")[:24])
    stamp = [__version__, also, *sources, *map(_stamp, sources)]
    try:
        kept: tuple[object, Json] = marshal.loads(state.read(file) or _borrowed(key) or b"")
        if kept[0] == stamp:
            return kept[1]
    except (OSError, EOFError, ValueError, TypeError):
        pass
    value = build()
    try:
        state.write(file, marshal.dumps((stamp, value)))
    except OSError:  # An agent's sandbox may forbid it, and only speed is lost.
        pass
    return value


def _borrowed(key: str) -> bytes | None:
    return state.read(os.path.join(lender, "cache", key)) if lender else None


def _stamp(source: str) -> object:
    """A person's file is compared whole. One of ours changes only with an upgrade, which its time and size show."""
    if not source.startswith(FOLDER):
        return state.peek(source, state.LARGEST_WRITTEN + 1) if os.path.exists(source) else None
    info = os.stat(source)
    return info.st_mtime_ns, info.st_size
