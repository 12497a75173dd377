"""Follows up a failed check: is each failure there without the agent's work, and is it there on a second try?"""

from __future__ import annotations

import os

from nosayso.gate.evidence import Evidence, Examiner, Memory
from nosayso.kernel.check import Case, Result
from nosayso.kernel.check.run import selects
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from nosayso.kernel.tree import Change

    Standing = Literal["passed", "failed", "unknown"]

QUICK = 5.0
"""Seconds. A quicker check is repeated whole, which keeps a failure that depends on the order of the tests."""


class Failure(Record):
    case: Case
    base: Standing
    """A test that the base does not have counts as having passed there."""
    shared: bool = False
    flaky: bool = False


class Blame(Record):
    evidence: Evidence
    failures: Sequence[Failure] = ()
    repaired: bool = False
    """Something that failed without the work passes with it."""


def blame(examiner: Examiner, evidence: Evidence) -> Blame:
    turn, cases = examiner.turn, evidence.result.failures
    if not cases or evidence.source == "agent":
        return Blame(evidence, [Failure(case, "unknown") for case in cases])
    files = _to_repeat(examiner, evidence)
    base = run_without(examiner, evidence, turn.changes, files)
    standings = _standings(evidence.result, base)
    failures = [Failure(case, standings[case.id]) for case in cases]
    if turn.shared and "passed" in standings.values():
        certain = [change for change in turn.changes if change.path not in turn.shared]
        standings = _standings(evidence.result, run_without(examiner, evidence, certain, files))
        failures = [failure.replace(shared=standings[failure.case.id] != "passed") for failure in failures]
    matters = turn.claims("tests", "fixed", "done") or any(failure.base != "failed" for failure in failures)
    if evidence.check.kind == "tests" and matters:
        again = examiner.run(evidence.check, files)
        passed = {case.id for case in again.cases if case.status == "passed"}
        failures = [f.replace(flaky=again.outcome == "passed" or f.case.id in passed) for f in failures]
    passing = {case.id for case in evidence.result.cases if case.status == "passed"}
    return Blame(evidence, failures, repaired=any(case.id in passing for case in base.failures))


def run_without(examiner: Examiner, evidence: Evidence, changes: Sequence[Change], files: Sequence[str]) -> Result:
    """The check's result on the present tree with some changes taken back."""
    turn = examiner.turn
    if not changes:
        return evidence.result
    base = turn.tree.without(changes)
    if cached := Memory(turn, evidence.check).pass_on(base):
        return cached
    from nosayso.kernel.scratch import scratch_copy

    try:
        with scratch_copy(turn.workspace, base, turn.tree) as copy:
            present = [file for file in files if os.path.exists(os.path.join(copy, file))]
            if (files and not present) or not os.path.isdir(os.path.join(copy, evidence.check.dir)):
                return Result("passed")
            return examiner.run(evidence.check, present, copy)
    except (Problem, OSError) as error:
        return Result("unchecked", reason=str(error))


def _to_repeat(examiner: Examiner, evidence: Evidence) -> Sequence[str]:
    files = sorted({case.file for case in evidence.result.failures})
    narrow = evidence.result.seconds > QUICK and evidence.check.kind == "tests" and all(files)
    return files if narrow and selects(evidence.check, examiner.root) else evidence.files


def _standings(now: Result, base: Result) -> dict[str, Standing]:
    before = {case.id: case.status for case in base.cases}
    present = {case.id for case in now.cases}
    gone = [case for case in base.failures if case.id not in present]
    moved = {(case.name, case.detail) for case in gone}
    # A base that did not load or compile hides the tests that might have failed there.
    blind = any(case.broken for case in gone) or (base.outcome == "unchecked" and base.tally is None)

    def standing(case: Case) -> Standing:
        if case.id in before:
            return "failed" if before[case.id] == "failed" else "passed"
        return "failed" if (case.name, case.detail) in moved else "unknown" if blind else "passed"

    return {case.id: standing(case) for case in now.failures}
