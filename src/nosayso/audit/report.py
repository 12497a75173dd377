"""The result of an audit, as findings and as totals."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from nosayso.audit.debt import Entry
from nosayso.audit.fault import Fault, Gap
from nosayso.audit.subject import Subject
from nosayso.audit.tools import Job
from nosayso.kernel.finding import ACTIONS, MARKS, Finding, outcome_of, plural
from nosayso.kernel.lean import Json, Record

if TYPE_CHECKING:
    from nosayso.kernel.finding import Action, Outcome

STANDINGS = ("new", "worse", "accepted", "old")
"""A group of faults has the first of these that any of them has."""


class Report(Record):
    subject: Subject
    base: str
    """Empty if there was nothing to compare with."""
    dimensions: Sequence[str]
    idle: Sequence[str]
    """The dimensions that had nothing to look at."""
    faults: Sequence[Fault]
    gaps: Sequence[Gap]
    jobs: Sequence[Job]
    stale: Sequence[Entry]
    seconds: float

    @cached_property
    def groups(self) -> list[list[Fault]]:
        """The faults that are told as one, each led by the one that matters most."""
        groups = defaultdict[Hashable, list[Fault]](list)
        for at, fault in enumerate(self.faults):
            groups[fault.dimension, fault.group or (fault.line and fault.place) or at].append(fault)
        return [sorted(group, key=_weight) for group in groups.values()]

    def shown(self, everything: bool = False) -> list[list[Fault]]:
        return [group for group in self.groups if everything or group[0].standing in ("new", "worse")]

    def findings(self, everything: bool = False) -> list[Finding]:
        """What is new, and what could not be checked."""
        action: Action = "stop" if self._is_strict else "warn"
        unchecked = [
            Finding("unchecked", action, f"{gap.name} is unchecked. {gap.reason}", gap.name, outcome="unchecked")
            for gap in self.gaps
        ]
        return [*map(finding_of, self.shown(everything)), *unchecked]

    @property
    def blocks(self) -> bool:
        return self.outcome == "failed" or (self._is_strict and bool(self.gaps))

    @cached_property
    def outcome(self) -> Outcome:
        return outcome_of(self.findings())

    @cached_property
    def tallies(self) -> dict[str, Json]:
        counts = Counter(
            (lead.dimension, "new" if lead.standing == "worse" else lead.standing) for lead, *_ in self.groups
        )
        outcomes = dict.fromkeys(self.dimensions, "passed") | dict.fromkeys(self.idle, "idle")
        outcomes |= {name: "unchecked" for gap in self.gaps for name in gap.dimensions}
        outcomes |= {lead.dimension: "failed" for lead, *_ in self.groups if lead.blocks}
        return {
            name: {"outcome": outcomes[name], **{key: counts[name, key] for key in ("new", "old", "accepted")}}
            for name in self.dimensions
        }

    @property
    def receipt(self) -> str:
        new, old, accepted = (sum(tally[key] for tally in self.tallies.values()) for key in ("new", "old", "accepted"))
        stops = sum(lead.blocks for lead, *_ in self.groups)
        news = " and ".join(plural(*pair) for pair in ((stops, "finding"), (new - stops, "warning")) if pair[0])
        others = {"old": old, "accepted": accepted, "unchecked": len({gap.name for gap in self.gaps})}
        parts = [
            f"{news or 'nothing'} new since {self.base}" if self.base else news or "nothing found",
            *(f"{count:,} {word}" for word, count in others.items() if count),
            plural(len(self.subject.paths), "file"),
            f"{self.seconds:.1f} s",
        ]
        return f"nosayso {MARKS[self.outcome]} {' · '.join(parts)}"

    @property
    def _is_strict(self) -> bool:
        return "unchecked" in self.subject.settings["stop"]


def finding_of(group: Sequence[Fault]) -> Finding:
    lead = group[0]
    action: Action = lead.action if lead.standing == "new" else "warn" if lead.standing == "worse" else "note"
    message = f"{lead.place}  {lead.message}{' It has grown.' * (lead.standing == 'worse')}".strip()
    keys = (f"{lead.rule} {lead.about}",)
    outcome: Outcome = "failed" if action == "stop" else "passed"
    return Finding(lead.rule, action, message, lead.message, _others(group), outcome, keys, lead.path, lead.line)


def _others(group: Sequence[Fault]) -> tuple[str, ...]:
    """Another tool's word on the same line says nothing more."""
    lead = group[0]
    same: Iterable[Fault] = (one for one in group if (one.tool, one.standing) == (lead.tool, lead.standing))
    return () if lead.group else tuple(dict.fromkeys(one.message for one in same if one.message != lead.message))


def _weight(fault: Fault) -> tuple[int, int, bool]:
    return STANDINGS.index(fault.standing), -ACTIONS.index(fault.action), bool(fault.tool)
