"""Whether a document has a mind map that Mermaid can draw."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from nosayso.spec.page import Page

LEAST_BRANCHES = 2
_SHAPES = (("((", "))"), ("))", "(("), ("{{", "}}"), ("(", ")"), (")", "("), ("[", "]"))
_LABEL = r'(?:"[^"]+"|[^()\]}"][^()\]}]*)'
_NODE = re.compile(
    r"[^()\[{}]+|[^()\[{}]*(?:" + "|".join(re.escape(left) + _LABEL + re.escape(right) for left, right in _SHAPES) + ")"
)
_NOT_A_NODE = ("%%", "::icon(", ":::")


def faults(page: Page) -> Iterator[str]:
    rows = _diagram(page)
    if rows is None:
        yield "there is no `mermaid` code block that begins with `mindmap`."
        return
    above: list[int] = []
    depths: list[int] = []
    for at, row in rows:
        indent = len(row) - len(row.lstrip())
        while above and above[-1] >= indent:
            above.pop()
        if depths and not above:
            yield f"line {at + 1} is a second root. Indent it under the first."
        if not _NODE.fullmatch(row.strip()):
            yield f'line {at + 1} has brackets that Mermaid cannot read. Write it as id["the text"].'
        if re.match(r"(?i)\s*mindmap\b", row):
            yield f"line {at + 1} begins with a keyword of Mermaid's. Write `mind map`."
        depths.append(len(above))
        above.append(indent)
    if depths.count(1) < LEAST_BRANCHES or 2 not in depths:
        yield f"the mind map needs a root, {LEAST_BRANCHES} branches or more, and ideas under them."


def _diagram(page: Page) -> list[tuple[int, str]] | None:
    rows = [(at, page.lines[at]) for at in sorted(page.fenced)]
    rows = [(at, row) for at, row in rows if row.strip() and not row.strip().startswith(_NOT_A_NODE)]
    fences = [place for place, (_, row) in enumerate(rows) if row.strip().startswith(("```", "~~~"))]
    for opening, closing in itertools.pairwise(fences):
        texts = [row.strip() for _, row in rows[opening + 1 : closing]]
        start = texts.index("---", 1) + 1 if texts[:1] == ["---"] and "---" in texts[1:] else 0  # Front matter.
        if rows[opening][1].strip("`~ \t") == "mermaid" and texts[start : start + 1] == ["mindmap"]:
            return rows[opening + start + 2 : closing]
    return None
