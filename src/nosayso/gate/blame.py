"""Follows up a failed check: is each failure there without the agent's work, and is it there on a second try?"""

from __future__ import annotations

import re

from nosayso.checks.run import selects
from nosayso.gate.evidence import Evidence, Examiner
from nosayso.kernel.check import Case, Result
from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from nosayso.kernel.tree import Change

    Standing = Literal["passed", "failed", "unknown"]

QUICK = 5.0
"""Seconds. A quicker check is repeated whole, which keeps a failure that depends on the order of the tests."""
INCIDENTAL = r"\S*[/\\]\S*|0x\w+|:\d+"
"""Paths, addresses and line numbers, which differ from one copy of the tree to another."""


class Failure(Record):
    case: Case
    base: Standing
    """A test that the base does not have counts as having passed there."""
    shared: bool = False
    flaky: bool = False
    broke: bool = False
    """The base has this very test, and it passes there."""
    altered: bool = False
    """It fails there too, but in another way: the work bears on it."""


class Blame(Record):
    evidence: Evidence
    failures: Sequence[Failure] = ()
    repaired: bool = False
    """Something that failed without the work passes with it."""
    doubt: str = ""
    """Why the check gave no answer without the work."""


def blame(examiner: Examiner, evidence: Evidence) -> Blame:
    turn, cases = examiner.turn, evidence.result.failures
    if not cases or evidence.source == "agent":
        return Blame(evidence, [Failure(case, "unknown") for case in cases])
    files = _to_repeat(examiner, evidence)

    def without(changes: Sequence[Change]) -> Result:
        return examiner.run_without(evidence, changes, files) if changes else evidence.result

    base = without(turn.changes)
    standings = _standings(evidence.result, base)
    sound = {case.id for case in base.cases if case.status == "passed"}
    altered = _fail_otherwise(evidence.result, base)
    failures = [Failure(case, standings[case.id], broke=case.id in sound, altered=case.id in altered) for case in cases]
    if set(standings.values()) == {"failed"} and (seen := examiner.seen_to_pass(evidence)):
        return Blame(seen)
    if turn.shared and "passed" in standings.values():
        certain = [change for change in turn.changes if change.path not in turn.shared]
        standings = _standings(evidence.result, without(certain))
        failures = [failure.replace(shared=standings[failure.case.id] != "passed") for failure in failures]
    matters = altered or turn.claims("tests", "fixed", "done") or any(failure.base != "failed" for failure in failures)
    if evidence.check.kind == "tests" and matters:
        again = examiner.run(evidence.check, files)
        passed = {case.id for case in again.cases if case.status == "passed"}
        failures = [f.replace(flaky=again.outcome == "passed" or f.case.id in passed) for f in failures]
        unsteady = _fail_otherwise(evidence.result, again)
        failures = [f.replace(altered=f.altered and f.case.id not in unsteady) for f in failures]
    passing = {case.id for case in evidence.result.cases if case.status == "passed"}
    doubt = base.reason if base.outcome == "unchecked" and any(f.base == "unknown" for f in failures) else ""
    return Blame(evidence, failures, any(case.id in passing for case in base.failures), doubt)


def _fail_otherwise(one: Result, other: Result) -> set[str]:
    ours, theirs = ({c.id: re.sub(INCIDENTAL, "", c.detail) for c in each.failures} for each in (one, other))
    return {key for key, detail in ours.items() if theirs.get(key, detail) != detail}


def _to_repeat(examiner: Examiner, evidence: Evidence) -> Sequence[str]:
    files = sorted({case.file for case in evidence.result.failures})
    narrow = evidence.result.seconds > QUICK and evidence.check.kind == "tests" and all(files)
    return files if narrow and selects(evidence.check, examiner.root) else evidence.files


def _standings(now: Result, base: Result) -> dict[str, Standing]:
    before = {case.id: case.status for case in base.cases}
    present = {case.id for case in now.cases}
    gone = [case for case in base.failures if case.id not in present]
    moved = {case.detail or case.name for case in gone}
    # A base that did not load or compile hides the tests that might have failed there.
    blind = any(case.broken for case in gone) or (base.outcome == "unchecked" and base.tally is None)

    def standing(case: Case) -> Standing:
        if case.id in before:
            return "failed" if before[case.id] == "failed" else "passed"
        return "failed" if (case.detail or case.name) in moved else "unknown" if blind else "passed"

    return {case.id: standing(case) for case in now.failures}
