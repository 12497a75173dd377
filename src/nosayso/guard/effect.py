"""One thing that a call would do, told from its text and the file system alone."""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

LONGEST_PATH = 4096
LARGEST_READ = 1 << 20
CHANGES = ("write", "overwrite", "delete", "move", "mode")
"""The kinds that change the files in `paths`."""
STATES = ("unstaged", "staged", "untracked", "ignored")
"""The ways in which a file can hold what no commit does."""


class Effect(Record):
    """
    kind       what it would do
    write      edit, add to or create `paths`, putting in `text` or the content of `origins`
    overwrite  the same, replacing all that they hold
    delete     delete `paths`; with `states`, only the files in those, and under any pathspecs in `names`
    move       take `paths` away, to the place in `names`
    mode       change the owner or the mode of `paths` to that in `names`
    show       print `paths` (the lines that match `text`), or the variables in `names`
    send       send `paths`, the variables in `names` or `text` to another machine
    keep       save a copy of `paths`, or of the files in the `states`
    discard    have git drop what the pathspecs in `names` hold in the `states`
    stage      add the pathspecs in `names` to git's index; `commit`, `stash` and `save` (as a patch) likewise
    unstash    drop the stashes in `names`, or all
    switch     check out the branch in `names`
    hold       keep the commits in `names` reachable
    unref      delete the branch in `names`, or move it to the commit in `text`
    push       force the commit in `text` on the remote's branch in `names`, or delete that. In the state
               `leased`, the remote's branch is known to be as it was last fetched
    configure  put `text` in git's config
    unhook     skip the git hooks in `names`, or turn off all
    unknown    something destructive to files that its text does not name
    unread     the same, for all that can be told: it takes in `what`, which is past a limit
    any other  a harm of that kind, as `what` says, whatever the facts
    """

    kind: str
    paths: tuple[str, ...] = ()
    """Absolute."""
    names: tuple[str, ...] = ()
    states: tuple[str, ...] = ()
    text: str | None = None
    origins: tuple[str, ...] = ()
    deep: bool = False
    """It takes in whole folders."""
    spares: tuple[str, ...] = ()
    """Patterns of the names that it leaves alone."""
    folder: str = ""
    """Where git runs."""
    what: str = ""
    safer: str = ""
    command: str = ""
    """The command or the tool that has it."""
    via: str = ""
    """The command of the call itself, if this one is in a script that it runs."""


def within(path: str, folder: str) -> bool:
    """Whether a path is that folder or lies in it."""
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(os.path.join(folder, ""))


def fits(name: str, pattern: str) -> bool:
    """`fnmatchcase`, which is imported only for the rare patterns that need it, as it brings in `re`."""
    if pattern.startswith("!(") and pattern.endswith(")"):  # bash's "all but these"
        return not fits_any(name, pattern[2:-1].split("|"))
    if "?" in pattern or "[" in pattern:
        from fnmatch import fnmatchcase

        return fnmatchcase(name, pattern)
    if "*" not in pattern:
        return name == pattern
    first, *middle, last = pattern.split("*")
    at, end = len(first), len(name) - len(last)
    if at > end or not name.startswith(first) or not name.endswith(last):
        return False
    for part in middle:
        if (at := name.find(part, at, end)) < 0:
            return False
        at += len(part)
    return True


def fits_any(name: str, patterns: Iterable[str]) -> bool:
    return any(fits(name, pattern) for pattern in patterns)


def is_path(text: str) -> bool:
    """Whether the system would take it for a file's name at all."""
    return (
        len(text) <= LONGEST_PATH
        and "\0" not in text
        and (text.isascii() or text == text.encode(errors="ignore").decode())
    )


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def read_text(path: str, limit: int = LARGEST_READ) -> str:
    return state.peek(path, limit).decode(errors="replace").removeprefix("\ufeff").replace("\r\n", "\n")
