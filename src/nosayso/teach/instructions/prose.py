"""Markdown as a list of things said, so that two files can be compared whatever their layout."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from nosayso.kernel import fences

IMPORT = re.compile(r"(?<!\S)@([\w./-]*\w)")
"""Claude Code and Gemini CLI read the file that follows an `@` too."""
_MARK = re.compile(r"<!--(?=.*-->\s*$)(?: nosayso:(begin|end) | ?(?:[\w .:-]{0,60}?[ _:-])?(BEGIN|START|END)\b)", re.I)
_HEADING = re.compile(r"#{1,6}(?=\s)")
_BULLET = re.compile(r"[-*+]\s")
_ITEM = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+[.)])\s+")
_SENTENCE = re.compile(r"(?<=[.!?])\s+(?=[^a-z])")


class Block(NamedTuple):
    """A heading, a paragraph or a bullet, with the code, the indented lines and the blank lines that follow it."""

    line: int
    lines: list[str]
    prose: list[str]
    """The same lines, with those of code, tables and comments blank."""

    @property
    def level(self) -> int:
        return len(found[0]) if (found := _HEADING.match(self.prose[0])) else 0

    @property
    def is_bullet(self) -> bool:
        return bool(_BULLET.match(self.prose[0]))


def own(text: str) -> str:
    """Without what we or other tools keep between marks, but with every line in its place."""
    return "\n".join("" if is_managed else line.removesuffix("\r") for line, is_managed in _lines(text))


def managed(text: str) -> str:
    return "".join(f"{line}\n" for line, is_managed in _lines(text) if is_managed)


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it lies in a pair of marks. Within ours, no other mark counts."""
    lines, inside = text.removeprefix("\ufeff").split("\n"), set[int]()
    start, is_ours = -1, False
    for number, line in enumerate(lines):
        if (mark := _MARK.match(line)) and (mark[1] or not is_ours) and not line.startswith("<!-- nosayso:from"):
            is_end = (mark[1] or mark[2]).lower() == "end"
            inside.update(range(start, number + 1) if is_end and start >= 0 else ())
            start, is_ours = (-1, False) if is_end else (number, bool(mark[1]))
    return ((line, number in inside) for number, line in enumerate(lines))


def blocks(text: str) -> list[Block]:
    found: list[Block] = []
    lines, is_ended = text.split("\n"), True
    for number, (line, label) in enumerate(zip(lines, fences.labels(lines), strict=True)):
        is_code = label is not None
        is_heading = not is_code and bool(_HEADING.match(line))
        may_begin = not is_code and line[:1].strip() and (is_ended or is_heading or _BULLET.match(line))
        if may_begin or not found:
            found.append(Block(number, [], []))
        found[-1].lines.append(line)
        found[-1].prose.append("" if is_code or line.lstrip().startswith(("|", "<!--")) else line)
        is_ended = is_heading or not line.strip()
    return found


def sentences(block: Block) -> Iterator[tuple[str, bool]]:
    """Each with whether it stands alone. One that only leads in to a list or to code says nothing by itself."""
    for item in _ITEM.split("\n".join(block.prose)):
        said = _SENTENCE.split(item.strip()) if item else []
        yield from (
            (" ".join(one.split()), len(said) == 1) for one in said if one and not one.rstrip("*").endswith(":")
        )


def gist(text: str) -> str:
    return " ".join(text.replace("`", "").replace("**", "").casefold().split()).rstrip(".!;")
