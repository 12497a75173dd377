"""Markdown as OpenSpec reads it: headings in column 0, and fences at any indent."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nosayso.kernel import fences, state
from nosayso.kernel.errors import Problem

_FENCE = re.compile(r"\s*(`{3,}|~{3,})(.*)")
_HEADING = re.compile(r"(#{1,6})\s(.*)")
LIST_ITEM = re.compile(r"\s*(?:[-*+]|[0-9]{1,9}[.)])\s+\S")


def read(file: str) -> str | None:
    """Bytes that are not UTF-8 survive the way back through `encode`."""
    data = state.read(file, state.LARGEST_WRITTEN)
    if data and data.startswith((b"\xff\xfe", b"\xfe\xff")):  # PowerShell's `>`. Its open tasks would go unseen.
        raise Problem(f"{file} is UTF-16 text. Save it as UTF-8.")
    return None if data is None else data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Heading:
    def __init__(self, level: int, title: str, at: int, stop: int) -> None:
        self.level, self.title, self.at = level, title, at
        self.stop = stop
        """Where the next heading of this level or a higher one is."""
        self.children: list[Heading] = []


class Page:
    """Lines count from 0 here."""

    def __init__(self, text: str) -> None:
        self.lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
        labels = fences.labels(self.lines, _FENCE) if "```" in text or "~~~" in text else ()
        self.fenced = {at for at, label in enumerate(labels) if label is not None}
        self.hashed = [at for at, line in enumerate(self.lines) if line[:1] == "#" and at not in self.fenced]
        self.headings = {heading.at: heading for heading in self._headings()}

    def _headings(self) -> Iterator[Heading]:
        above: list[Heading] = []
        for at in self.hashed:
            if match := _HEADING.match(self.lines[at]):
                heading = Heading(len(match[1]), match[2].strip(), at, len(self.lines))
                while above and above[-1].level >= heading.level:
                    above.pop().stop = at
                if above:
                    above[-1].children.append(heading)
                above.append(heading)
                yield heading

    def find(self, title: str) -> Heading | None:
        """The first with this title in lower case, at any level."""
        return next((heading for heading in self.headings.values() if heading.title.lower() == title), None)

    def sections(self) -> list[tuple[str, range]]:
        """The lines under each `##` heading, with its title in lower case. Only another `##` ends one."""
        starts = [heading for heading in self.headings.values() if heading.level == 2]
        stops = [*(heading.at for heading in starts), len(self.lines)][1:]
        return [(start.title.lower(), range(start.at + 1, stop)) for start, stop in zip(starts, stops, strict=True)]

    def section(self, title: str) -> range | None:
        return next((lines for name, lines in self.sections() if name == title), None)

    def text(self, start: int, stop: int | None = None) -> str:
        return "\n".join(self.lines[start:stop]).rstrip()

    def body(self, heading: Heading) -> str:
        return self.text(heading.at + 1, heading.stop).lstrip()

    def prose(self, lines: range) -> Iterator[tuple[int, str]]:
        """Those of the lines that are neither blank nor fenced."""
        return ((at, self.lines[at]) for at in lines if at not in self.fenced and self.lines[at].strip())
