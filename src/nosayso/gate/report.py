"""How the gate's results read: the lines that an agent is sent back with, and the person's receipt."""

from __future__ import annotations

from nosayso.kernel.finding import MARKS, one_line, outcome_of, plural
from nosayso.kernel.lean import Record
from nosayso.kernel.rule import Fact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.gate.blame import Failure
    from nosayso.gate.evidence import Evidence
    from nosayso.kernel.check import Case, Check, Result
    from nosayso.kernel.finding import Finding, Outcome

REMARKS_SHOWN = 3


class Screenshot(Record):
    page: str
    file: str
    sha256: str


class Weighed(Record):
    """A claim, and what became of it."""

    kind: str
    text: str
    truth: str
    """false or unproven; empty if nothing stands against it."""
    facts: str
    checks: Sequence[str]
    """The names of those that bear on it."""


class Report(Record):
    files: Sequence[str]
    evidence: Sequence[Evidence]
    findings: Sequence[Finding]
    seconds: float
    screenshots: Sequence[Screenshot] = ()
    claims: Sequence[Weighed] = ()

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.findings)

    @property
    def said_once(self) -> list[Finding]:
        """The findings, without those of failures that a false claim has listed."""
        claims = [f for f in self.findings if f.rule == "false-claim" and f.action == "stop"]
        listed = {detail for claim in claims for detail in claim.details}
        return [f for f in self.findings if f in claims or not f.details or not listed.issuperset(f.details)]

    @property
    def receipt(self) -> str:
        parts = ["not done"] if self.outcome == "failed" else []
        parts.append(plural(len(self.files), "file") if self.files else "no changes")
        shown = list(filter(None, (_passing(evidence, self.evidence) for evidence in self.evidence)))
        if shots := self.screenshots:
            shown.append(f"screenshot {shots[0].file}" + (f" and {len(shots) - 1} more" if shots[1:] else ""))
        remarks = _remarks(self.findings)
        if len(remarks) > REMARKS_SHOWN:
            remarks[REMARKS_SHOWN:] = [plural(len(remarks) - REMARKS_SHOWN, "more remark")]
        parts += [*remarks, *shown] if self.outcome == "failed" else [*shown, *remarks]
        if any(evidence.source == "run" for evidence in self.evidence):
            parts.append(f"{self.seconds:.1f} s")
        return f"nosayso {MARKS[self.outcome]} " + " · ".join(map(one_line, parts))


def unchecked(what: str, reason: str, ours: bool = True, partly: bool = False) -> Fact:
    """`ours` unless it was left to the agent. `partly` if the rest was checked."""
    values = {"check": what, "reason": reason, "ours": ours, "partly": partly}
    return Fact("unchecked", values, keys=() if partly else (f"unchecked {what}",))


def by_reason(facts: Sequence[Fact]) -> list[Fact]:
    """What is unchecked for one reason is told as one fact."""
    groups: dict[object, list[Fact]] = {}
    for at, fact in enumerate(facts):
        why = tuple((fact.values | {"check": ""}).items()) if fact.subject == "unchecked" else at
        groups.setdefault(why, []).append(fact)
    return [_as_one(group) if group[1:] else group[0] for group in groups.values()]


def _as_one(facts: Sequence[Fact]) -> Fact:
    names = ", ".join(dict.fromkeys(fact.values["check"] for fact in facts))
    return facts[0].replace(values=facts[0].values | {"check": names}, keys=tuple(k for f in facts for k in f.keys))


def _remarks(findings: Sequence[Finding]) -> list[str]:
    """The gravest first. A rule that only remarks is quoted once, however often it matched."""
    groups: dict[str, dict[str, None]] = {}
    for finding in sorted(findings, key=lambda finding: (finding.outcome == "passed", finding.outcome != "failed")):
        groups.setdefault(finding.rule if finding.outcome == "passed" else finding.brief, {})[finding.brief] = None
    return [first + (f" (and {len(more)} alike)" if more else "") for first, *more in groups.values()]


def summary(kind: str, result: Result) -> str:
    if kind != "tests":
        return plural(len(result.failures), "complaint")
    if not result.tally or (result.failures and not result.tally.failed):
        return result.outcome
    return ", ".join(f"{count:,} {word}" for word, count in result.tally.fields().items() if count or word == "passed")


def failing(check: Check, failures: Sequence[Failure]) -> str:
    """ "2 tests fail", or "1 lint complaint"."""
    if any(failure.case.broken or not failure.case.name for failure in failures) and len(failures) == 1:
        return f"{check.name} failed"
    if check.kind != "tests":
        return plural(len(failures), f"{check.kind.removesuffix('s')} complaint")
    return f"{plural(len(failures), 'test')} {'fails' if len(failures) == 1 else 'fail'}"


def describe(failures: Sequence[Failure]) -> tuple[str, ...]:
    return tuple(_line(failure.case) for failure in failures)


def failure_key(check: Check, case: Case) -> str:
    return f"{check.name} {case.id}"


def _line(case: Case) -> str:
    complaint = case.line and case.detail and case.detail in case.id
    where = f"{case.file}:{case.line}" if complaint else case.id
    return one_line(f"{where}   {case.detail}" if case.detail not in where else where)


def _passing(evidence: Evidence, every: Sequence[Evidence]) -> str:
    check, result = evidence.check, evidence.result
    alone = sum(other.check.kind == check.kind for other in every) == 1
    if check.kind != "tests":
        text = f"{check.kind if alone else check.name} clean" if result.outcome == "passed" else ""
    elif result.tally and result.tally.passed:
        tests = plural(result.tally.passed, "nearest test" if evidence.files else "test")
        text = f"{'' if alone else f'{check.name}: '}{tests} {'passes' if result.tally.passed == 1 else 'pass'}"
    else:
        text = f"`{check.run}` passes" if result.outcome == "passed" else ""
    remarks = "; ".join(filter(None, ("agent-run" if evidence.source == "agent" else "", evidence.remark)))
    return f"{text} ({remarks})" if text and remarks else text
