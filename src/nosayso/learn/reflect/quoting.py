"""What was said or run in a session, made fit to show to other people."""

from __future__ import annotations

import shlex
from functools import lru_cache

from nosayso.kernel.finding import one_line
from nosayso.kernel.phrases import for_others
from nosayso.kernel.shell import Command

QUOTED = 160


@lru_cache(4096)
def short(text: str, width: int = QUOTED) -> str:
    """Secrets go first, since one that is cut short would no longer be known."""
    return one_line(" ".join(for_others(text[:4000]).split()), width)


def cited(line: str, width: int = 100) -> str:
    """A command in backticks. A long one loses its middle, since its end often holds the point."""
    line = short(line, 4000)
    start, end = line[: width * 2 // 3].rsplit(" ", 1)[0], line[-width // 3 :].split(" ", 1)[-1]
    return f"`{line}`" if len(line) <= width else f"`{start} … {end}`"


def spelled(command: Command) -> str:
    return " ".join(command.argv)


def as_typed(command: Command) -> str:
    """One command of a line, fit to be a rule's example."""
    return short(shlex.join(arg if len(arg) < 120 else "…" for arg in command.argv), 400)
