"""Pieces of the POSIX tree, for the readers of other dialects to build with."""

from __future__ import annotations

from nosayso.kernel.shell.command import FOREIGN
from nosayso.kernel.shell.syntax import Assignment, Chain, Compound, Pipeline, Simple
from nosayso.kernel.shell.words import Quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from nosayso.kernel.shell.syntax import Script
    from nosayso.kernel.shell.words import Word

    Node = Simple | Compound

NOT_A_PATH = (*"\n'\";|", "\\ ", "\\(")


def posix(program: str, *words: Word | Assignment) -> Simple:
    return Simple([], [[program], *words], [])


def foreign(dialect: str, arguments: Iterable[list[Word]]) -> Simple:
    """A command to translate. An argument may be a list, so a mark stands before each."""
    words: list[Word | Assignment] = [[Quoted(FOREIGN + dialect)]]
    for argument in arguments:
        words += [[Quoted(FOREIGN)], *argument]
    return Simple([], words, [])


def exported(name: str, value: Word) -> Simple:
    return posix("export", Assignment(name.upper(), "=", [value], False))


def compound(kind: str, *bodies: Script, words: Iterable[Word] = ()) -> Compound:
    return Compound(kind, list(words), list(bodies), [])


def script_of(*nodes: Node) -> Script:
    return [Chain([Pipeline("&&", False, [node])], False) for node in nodes]


def slashed(word: Word) -> Word:
    """A word with forward slashes, unless it looks like code or prose."""
    text = "".join(part.text[:4096] for part in word if isinstance(part, Quoted))
    if any(map(text.__contains__, NOT_A_PATH)):
        return word
    return [Quoted(part.text.replace("\\", "/")) if isinstance(part, Quoted) else part for part in word]
