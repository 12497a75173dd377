"""What can still be told of a line that cannot be parsed. A shell may well run part of it."""

from __future__ import annotations

from nosayso.guard.arguments import name_of
from nosayso.guard.tables import table
from nosayso.kernel import shell

MOST_PIECES = 200
MOST_WORDS = 50
MOST_TRIES = 5
SHORT = 5000
_BREAKS = bytes.maketrans(b";&|(){}`\t", b"\n\n\n\n\n\n\n\n ")
_LEADERS = "then do else if while ! sudo xargs env time exec eval sh bash"
_OWN_SYNTAX = ("git", "find", "dd", "remove-item", "rd", "rmdir")


def salvage(text: str, variables: dict[str, str], dialect: str) -> tuple[list[shell.Command], bool]:
    """The commands among its pieces that could destroy something, and whether those are all of them."""
    commands, complete = _pieces(text, variables, dialect)
    return (_before_the_fault(text, variables, dialect) if len(text) < SHORT else []) + commands, complete


def _before_the_fault(text: str, variables: dict[str, str], dialect: str) -> list[shell.Command]:
    """The longest start of the line that is valid, with its folders, variables and redirects."""
    for end in [at for at, char in enumerate(text) if char in ";\n&"][::-1][:MOST_TRIES]:
        try:
            return shell.commands(text[:end], variables, dialect=dialect)
        except shell.Unreadable:
            continue
    return []


def _pieces(text: str, variables: dict[str, str], dialect: str) -> tuple[list[shell.Command], bool]:
    changers = [name for name, spec in table()["programs"].items() if spec.get("operands") in ("delete", "overwrite")]
    wanted = {*changers, *table()["patterns"], *table()["sql"], *_OWN_SYNTAX}
    starts = {name.encode() for name in (*wanted, *_LEADERS.split())}
    rows = dict.fromkeys(text.encode(errors="replace").translate(_BREAKS, b"\"'").split(b"\n"))
    pieces = [row for row in rows if row.lstrip().partition(b" ")[0].lower() in starts]
    commands: list[shell.Command] = []
    complete = len(pieces) <= MOST_PIECES
    for piece in pieces[:MOST_PIECES]:
        words = [word.decode() for word in list(dict.fromkeys(piece.partition(b"<<")[0].split()))[: MOST_WORDS + 1]]
        start = next((n for n, word in enumerate(words) if name_of(word).lower() in wanted), len(words))
        complete &= len(words) <= MOST_WORDS or name_of(words[min(start, MOST_WORDS)]) not in changers
        try:
            commands += shell.commands(" ".join(word[:500] for word in words[start:]), variables, dialect=dialect)
        except shell.Unreadable:
            continue
    return commands, complete
