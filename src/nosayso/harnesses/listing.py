"""Finds the transcripts, and the models of one session."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from glob import escape, glob

from nosayso.harnesses.transcript import Reader, Request, readers
from nosayso.harnesses.transcript_rows import Place
from nosayso.kernel import state

Listing = dict[str, tuple[str, str]]
"""For each transcript: its agent, unless the content must tell, and a stamp that changes when it does."""
Found = tuple[str, os.stat_result, type[Reader] | None]
HEAD = 1 << 16


def homes() -> list[tuple[str, type[Reader]]]:
    return [(os.path.realpath(home), reader) for reader in readers().values() for home in reader.homes()]


def listing(roots: list[str]) -> Listing:
    """The transcripts under these roots, or else in the agents' homes."""
    found = {}
    for file, info, owner in _anybodys(roots) if roots else _at_home(homes()):
        for path, stamp in (owner or Reader).transcripts(file, (info.st_size, info.st_mtime_ns, info.st_ino)):
            found[path] = (owner.agent if owner else "", "{} {} {}".format(*stamp))
    return found


def owner_of(file: str) -> type[Reader] | None:
    """Claude Code's rows have the least to tell them by, so it is asked last."""
    head, is_document = state.peek(file, HEAD), file.endswith(".json")
    in_order = sorted(readers().values(), key=lambda reader: reader.agent == "claude")
    fitting = (reader for reader in in_order if ".json" in reader.suffixes or not is_document)
    return next((reader for reader in fitting if reader.owns(head)), None)


def models_of(agent: str, session: str) -> list[str]:
    """Those that answered in a session, its subagents' too. Gemini CLI names a file by the start of the id."""
    reader, found = readers().get(agent), list[str]()
    if not (reader and session):
        return found
    for file, _, _ in _at_home([(home, reader) for home in reader.homes()]):
        for path, _ in reader.transcripts(file, (0, 0, 0)):
            if session in path or f"-{session[:8]}." in path:
                with suppress(OSError):
                    found += (item.model for item in reader(path, Place()).read() if isinstance(item, Request))
    return [model for model in dict.fromkeys(found) if model != "unknown"]


def _at_home(searched: list[tuple[str, type[Reader]]]) -> Iterator[Found]:
    for home, reader in searched:
        for place in [home] if os.path.isfile(home) else glob(os.path.join(escape(home), reader.within)):
            yield from ((*file, reader) for file in _files(os.path.normpath(place), reader.suffixes))


def _anybodys(roots: list[str]) -> Iterator[Found]:
    """Only a database is opened now, as it holds many transcripts."""
    suffixes = tuple({suffix for reader in readers().values() for suffix in reader.suffixes})
    for root in roots:
        for file, info in _files(root, suffixes):
            yield file, info, owner_of(file) if file.endswith(".db") else None


def _files(place: str, suffixes: tuple[str, ...]) -> Iterator[tuple[str, os.stat_result]]:
    if os.path.isfile(place):
        yield place, os.stat(place)
    folders = [place]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif entry.name.endswith(suffixes) and entry.is_file():
                    with suppress(FileNotFoundError):
                        yield entry.path, os.stat(entry)  # On Windows a folder lists an open file's old size.
