"""One owner's marked stretch of a file that people also write in. Each part of it names its source."""

from __future__ import annotations

import re
from typing import NamedTuple

from nosayso.kernel.errors import Problem

MARK = re.compile(r"(?m)(?:^|(?<=\A\ufeff))(?:<!--|#) nosayso:(begin|from|end) ([^\r\n]+?)(?: -->)?[ \t]*(?:\r?\n|\Z)")
_ADVICE = "generated: edit the sources, then run `nosayso sync`"


class Part(NamedTuple):
    source: str
    """Empty for text that somebody has put before the first part."""
    text: str
    line: int = 0


class Region:
    def __init__(self, text: str, owner: str, path: str) -> None:
        self.text, self.owner, self.path = text, owner, path
        marks = list(MARK.finditer(text))
        ends = [mark for mark in marks if mark[1] != "from" and mark[2].partition(" ")[0] == owner]
        if ends and [mark[1] for mark in ends] != ["begin", "end"]:
            raise Problem(
                f"{path}, line {self._line(ends[-1].start())}: there must be one `nosayso:begin {owner}` and, after "
                f"it, one `nosayso:end {owner}`. Mend the marks, or delete them with all that was generated."
            )
        self.span = (ends[0].start(), ends[1].end()) if ends else None
        self.parts: list[Part] = []
        inner = [mark for mark in marks if mark[1] == "from" and ends and ends[0].end() <= mark.start() < ends[1].end()]
        line, at = 1, 0
        for mark, following in zip([*ends[:1], *inner], [*inner, *ends[1:]], strict=True):
            line, at = line + text.count("\n", at, mark.end()), mark.end()
            if body := trimmed(text[at : following.start()]):
                self.parts.append(Part(mark[2] if mark[1] == "from" else "", body, line))

    def holding(self, parts: list[Part]) -> str:
        """The file's text with these parts. A new region comes last, and taking it out gives the old bytes back."""
        if [part[:2] for part in parts] == [part[:2] for part in self.parts] and bool(parts) == bool(self.span):
            return self.text
        newline = "\r\n" if self.text.partition("\n")[0].endswith("\r") else "\n"
        start, stop = self.span or (len(self.text), len(self.text))
        before, after = self.text[:start], self.text[stop:]
        if not parts:
            return before + after if after else before.removesuffix(newline)
        gap = newline if before and not self.span else ""
        return before + gap + self._marked(parts).replace("\n", newline) + after

    def _marked(self, parts: list[Part]) -> str:
        mark = "<!-- nosayso:{} -->\n" if self.path.lower().endswith((".md", ".mdc")) else "# nosayso:{}\n"
        body = "".join(f"{mark.format(f'from {part.source}')}{part.text}\n\n" for part in parts)
        return mark.format(f"begin {self.owner} ({_ADVICE})") + body + mark.format(f"end {self.owner}")

    def _line(self, at: int) -> int:
        return self.text.count("\n", 0, at) + 1


def trimmed(text: str) -> str:
    """Without the blank lines at its ends, which a formatter may add or drop."""
    return re.sub(r"\A\s*\n", "", text.replace("\r\n", "\n").rstrip())
