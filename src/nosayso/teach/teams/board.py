"""Keeps a team's tasks for all the worktrees of a repository.

A sandbox lets an agent read the other checkouts, and write only in its own. So each has a copy of the board, and the
copy of the highest revision is the board. A writer makes its own lock first and then takes every lock that exists:
of two writers at least one sees the other's.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec

from nosayso.kernel import git, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import inside, write_whole
from nosayso.kernel.policy import BOARD
from nosayso.kernel.project import Project
from nosayso.teach.teams.tasks import Board

LOCK = ".lock"


def peek(project: Project, team: str) -> Board:
    """For one who must write nothing."""
    return max((_read(checkout, team) for checkout in _checkouts(project)), key=lambda copy: copy.revision)


def load(project: Project, team: str) -> Board:
    """The main checkout gets what a sandbox kept from it, so that the worktree can be removed."""
    board = peek(project, team)
    if _read(_checkouts(project)[0], team).revision < board.revision:
        with suppress(OSError), changing(project, team) as board:
            pass
    return board


@contextmanager
def changing(project: Project, team: str) -> Iterator[Board]:
    """The board, which is saved unless the change raises."""
    own = _prepared(Path(project.root))
    with ExitStack() as held:
        checkouts = _checkouts(project)
        for lock in sorted({(checkout / BOARD / LOCK).resolve() for checkout in checkouts}):
            with suppress(FileNotFoundError):
                held.enter_context(state.Lock(str(lock), wait=30, exists=True))
        board = peek(project, team)
        yield board
        data = msgspec.json.format(msgspec.json.encode(board))
        for draft in own.glob(f"*{state.DRAFT}"):
            draft.unlink()
        write_whole(own / f"{team}.json", data)
        if checkouts[0] != Path(project.root):
            with suppress(OSError):
                write_whole(_prepared(checkouts[0]) / f"{team}.json", data)


def _checkouts(project: Project) -> list[Path]:
    """The main one first."""
    return [path for path in dict.fromkeys([*git.worktrees(project), Path(project.root)]) if path.is_dir()]


def _prepared(checkout: Path) -> Path:
    folder = inside(Project(str(checkout.resolve())), BOARD)
    folder.mkdir(parents=True, exist_ok=True)
    if not state.read(str(folder / ".gitignore")):
        (folder / ".gitignore").write_bytes(b"*\n")
    (folder / LOCK).touch()
    return folder


def _read(checkout: Path, team: str) -> Board:
    file = checkout / BOARD / f"{team}.json"
    if (data := state.read(str(file))) is None:
        return Board()
    try:
        board = msgspec.json.decode(data.decode("utf-8-sig"), type=Board)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Problem(f"{file} is damaged ({error}). Mend it, or delete it with the tasks that only it has.") from error
    if board.format != state.FORMAT:
        raise Problem(f"{file} has format {board.format}, and this nosayso reads {state.FORMAT}. Upgrade nosayso.")
    return board
