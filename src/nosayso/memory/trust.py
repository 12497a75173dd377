"""Whether a person really reviewed an entry, as anybody can type `human:` in a file.

A review is believed if it was given on this machine with `memory verify`, or if the entry stands just so on the main
branch of the remote, where people merge. The seals of such entries are kept in the state folder, which the guard keeps
agents out of.
"""

from __future__ import annotations

import os

from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from nosayso.memory.entry import Entry
    from nosayso.memory.registry import Source

TRUST = ("unverified", "machine-confirmed", "human-reviewed")
_unsaved: set[str] = set()
"""What a command has learnt where it may not write."""


def of(source: Source, entry: Entry) -> str:
    return of_all(source, [entry])[0]


def of_all(source: Source, entries: Sequence[Entry]) -> list[str]:
    folder, claimed = os.path.realpath(source.folder), [entry for entry in entries if entry.trust == TRUST[-1]]
    learn(source, {os.path.relpath(entry.document.file, folder): entry.seal for entry in claimed})
    known = set(seals().split())
    return [believed(source, entry.trust, entry.seal, known) for entry in entries]


def believed(source: Source, claimed: str, seal: str, known: bytes | set[bytes]) -> str:
    is_sound = claimed != "human-reviewed" or _is_out_of_reach(source) or seal in _unsaved or seal.encode() in known
    return claimed if is_sound else TRUST[0]


def seals() -> bytes:
    """One a line. A hook looks for a few in the whole, which is quicker than splitting it."""
    return state.read(_file()) or b""


def record(reviewed: Iterable[str]) -> None:
    with open(state.open_private(_file(), os.O_WRONLY | os.O_APPEND), "wb", buffering=0) as file:
        file.write("".join(f"{seal}\n" for seal in reviewed).encode())


def learn(source: Source, claims: dict[str, str]) -> None:
    """Of these seals, by the file that claims a review, records those that have been merged."""
    if not claims or _is_out_of_reach(source):
        return
    known = set(seals().decode(errors="replace").split())
    doubted = {name.replace(os.sep, "/"): seal for name, seal in claims.items() if seal not in known}
    if doubted and (merged := {doubted[name] for name in _merged(os.path.realpath(source.folder)) & doubted.keys()}):
        try:
            record(merged)
        except OSError:
            _unsaved.update(merged)


def _merged(folder: str) -> set[str]:
    from nosayso.kernel.git import TRUNKS, Git

    home = project.find(folder)
    if not home.top:
        return set()
    try:
        git = Git(home)
        main = next(filter(None, (git.commit(f"refs/remotes/origin/{name}") for name in ("HEAD", *TRUNKS))), "")
        there = git.fields("-C", folder, "ls-tree", "-r", "-z", "--name-only", main) if main else []
        differs = ("diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", "--relative", main, "--", ".")
        return set(there) - set(git.fields("-C", folder, *differs)) if there else set()
    except Problem:
        return set()


def _is_out_of_reach(source: Source) -> bool:
    """The guard keeps agents out of a team's copy, and a stranger's bundle is only ever searched."""
    return not source.tier or (source.tier == "team" and bool(source.url))


def _file() -> str:
    return state.folder("memory", "reviews-1")
