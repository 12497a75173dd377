"""Findings as GitHub's Markdown, for a job summary or a comment.

Escaping does not stop GitHub from making mentions, links and references of plain text. Only code is left alone, so all
that is quoted goes in as code.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from nosayso.kernel.finding import DETAILS_SHOWN, MARKS, Finding, outcome_of, plural
from nosayso.kernel.render import inert, line, shown

LONGEST = 60_000
"""Characters. A comment holds 65,536."""
_LABELS = {"stop": "Blocks", "warn": "Warning", "note": "Note"}


def as_markdown(findings: Iterable[Finding], receipt: str, table: Sequence[Sequence[str]] = ()) -> str:
    """The first row of `table` is its heading."""
    ordered = shown(findings)
    outcome = outcome_of(ordered)
    parts = [f"### nosayso {MARKS[outcome]} {outcome}", code(receipt), *([_table(table)] if table[1:] else [])]
    room = LONGEST - sum(map(len, parts))
    for number, finding in enumerate(ordered):
        section = _section(finding)
        if (room := room - len(section) - 2) < 0:
            parts.append(f"And {plural(len(ordered) - number, 'more finding')}, which the other formats list.")
            break
        parts.append(section)
    return inert("\n\n".join(parts))


def _section(finding: Finding) -> str:
    label = "Unchecked" if finding.outcome == "unchecked" and finding.action != "stop" else _LABELS[finding.action]
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    details = list(finding.details[:DETAILS_SHOWN])
    if len(finding.details) > DETAILS_SHOWN:
        details.append(f"and {len(finding.details) - DETAILS_SHOWN} more")
    body = "\n    ".join([finding.message, *details])
    fence = _fence(body, 3)
    heading = f"**{label}:** {code(finding.rule)}" + (f" in {code(place)}" if finding.path else "")
    return f"{heading}\n\n{fence}text\n{body}\n{fence}"


def _table(table: Sequence[Sequence[str]]) -> str:
    heading, *rows = table
    cells = ([code(cell).replace("|", r"\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *cells))


def code(text: str) -> str:
    text = line(text)
    fence, margin = _fence(text, 1), " " if "`" in text else ""
    return text and f"{fence}{margin}{text}{margin}{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
