"""What can still be told of a line that cannot be parsed. A shell may well run part of it."""

from __future__ import annotations

from nosayso.guard.arguments import name_of
from nosayso.guard.tables import table
from nosayso.kernel import shell

MOST_PIECES = 200
LONGEST_PIECE = 2000
_BREAKS = bytes.maketrans(b";&|(){}`\t", b"\n\n\n\n\n\n\n\n ")
_LEADERS = frozenset(
    (b"then", b"do", b"else", b"if", b"while", b"!", b"sudo", b"xargs", b"env", b"time", b"exec", b"eval")
)
_ALWAYS = ("git", "find", "dd", "remove-item", "rd", "rmdir")


def salvage(text: str, variables: dict[str, str], dialect: str) -> tuple[list[shell.Command], bool]:
    """The commands among its pieces that could destroy something, and whether those are all of them."""
    changers = [name for name, spec in table()["programs"].items() if spec.get("operands") in ("delete", "overwrite")]
    wanted = {name.encode() for name in (*changers, *table()["patterns"], *table()["sql"], *_ALWAYS)}
    starts = wanted | _LEADERS | {b"sh", b"bash"}
    data = text.encode(errors="replace").translate(_BREAKS, b"\"'")
    pieces = [p for p in dict.fromkeys(data.split(b"\n")) if p.lstrip().partition(b" ")[0].lower() in starts]
    commands: list[shell.Command] = []
    for piece in pieces[:MOST_PIECES]:
        words = piece[:LONGEST_PIECE].partition(b"<<")[0].decode(errors="replace").split()
        start = next((n for n, word in enumerate(words) if name_of(word).lower().encode() in wanted), len(words))
        try:
            commands += shell.commands(" ".join(words[start:]), variables, dialect=dialect)
        except shell.Unreadable:
            continue
    return commands, len(pieces) <= MOST_PIECES
