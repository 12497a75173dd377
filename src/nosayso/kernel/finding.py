"""The one result type of every module, and how a list of them reads."""

from __future__ import annotations

from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal

    Action = Literal["note", "warn", "stop"]
    Override = Literal["ask", "allow", "never"]
    Outcome = Literal["passed", "failed", "unchecked"]

ACTIONS = ("note", "warn", "stop")
"""From the mildest to the strictest."""
MARKS = {"passed": "✓", "failed": "✗", "unchecked": "?"}
DETAILS_SHOWN = 10


class Finding(Record):
    rule: str
    action: Action
    message: str
    brief: str = ""
    """The same in a few words, for the receipt."""
    details: tuple[str, ...] = ()
    outcome: Outcome = "failed"
    """What it means for the work. A remark that takes nothing away has "passed"."""
    keys: tuple[str, ...] = ()
    """What it is about, in a form that is the same when it is found again."""
    path: str = ""
    """Where it is, from the project's root, if it has a place."""
    line: int = 0
    override: Override = "never"
    """How a person can let a call through that it stops: when the agent asks them, or only by `nosayso allow`."""


class Verdict(Record):
    """What a module makes of one event."""

    findings: tuple[Finding, ...] = ()
    receipt: str = ""
    """One line for the person, which the model never sees."""

    @property
    def blocks(self) -> bool:
        return any(finding.action == "stop" for finding in self.findings)


def outcome_of(findings: Iterable[Finding]) -> Outcome:
    outcomes = {finding.outcome for finding in findings}
    return "failed" if "failed" in outcomes else "unchecked" if "unchecked" in outcomes else "passed"


def as_text(findings: Iterable[Finding]) -> str:
    """The findings for a terminal or a model, the strictest first."""
    lines: list[str] = []
    shown: set[str] = set()
    for finding in sorted(findings, key=lambda finding: -ACTIONS.index(finding.action)):
        mark = "x" if finding.action == "stop" else "?" if finding.outcome == "unchecked" else "!"
        lines.append(f"{mark} {finding.message}")
        details = [detail for detail in finding.details if detail not in shown]
        shown.update(details)
        lines += [f"    {detail}" for detail in details[:DETAILS_SHOWN]]
        if len(details) > DETAILS_SHOWN:
            lines.append(f"    and {len(details) - DETAILS_SHOWN} more")
    return "\n".join(lines)


def is_final(findings: Iterable[Finding]) -> bool:
    """Whether they stop a call with no way for anybody to let it through."""
    return any(finding.action == "stop" and finding.override == "never" for finding in findings)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def one_line(text: str, width: int = 200) -> str:
    """Test output and messages are other people's text: no control character of theirs reaches a terminal."""
    line = text[: 4 * width]
    line = (line if line.isprintable() else "".join(char if char.isprintable() else " " for char in line)).strip()
    return line if len(line) <= width else f"{line[: width - 1]}…"
