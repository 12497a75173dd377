"""The new tests, run on the base's source. One that is offered as proof of a fix must fail there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from nosayso import diff
from nosayso.gate.evidence import Evidence
from nosayso.gate.proof.study import Study, title
from nosayso.kernel.check import Case
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.lean import Record
from nosayso.kernel.rule import Fact


class Tried(Record):
    new: Sequence[Case] = ()
    """The tests that the change added, and that pass."""
    revised: Sequence[Case] = ()
    telling: frozenset[str] | None = None
    """The ids of those, new or revised, that fail without the change to the source. None if that is not known."""

    @property
    def remark(self) -> str:
        count = len(self.new)
        if not count or self.telling is None:
            return f"{count:,} new" if count else ""
        failing = sum(case.id in self.telling for case in self.new)
        if not failing:
            return f"{count:,} new, for existing behaviour"
        if failing < count:
            return f"{count:,} new: {failing:,} failing without the change, {count - failing:,} for existing behaviour"
        return f"{count:,} new, {({1: 'which fails', 2: 'both fail'}).get(count, 'all fail')} without the change"


def try_on_old_source(study: Study, evidence: Evidence) -> Tried:
    wanted = ("added", "rewritten", "expectation") if _offer(study) else ("added",)
    edited = {edit.path for edit in study.diff.tests if edit.what in wanted}
    if not (paths := study.concerning(evidence, edited)):
        return Tried()
    files = study.affected(evidence, paths)
    edits = {case: study.edit_of(case) for case in study.now(evidence, files).cases if case.status == "passed"}
    new = [case for case, edit in edits.items() if edit and edit.what == "added"]
    revised = [case for case, edit in edits.items() if edit and edit.what in wanted[1:]]
    if not (new or revised) or not study.source:
        return Tried(new, revised, frozenset())
    result = study.old_source(evidence, files)
    if result.outcome == "unchecked":
        return Tried(new, revised)
    passed = {case.id for case in result.cases if case.status == "passed"}
    return Tried(new, revised, frozenset(case.id for case in (*new, *revised) if case.id not in passed))


def facts(study: Study, tried: Iterable[Tried]) -> Iterator[Fact]:
    tried = [one for one in tried if one.new or one.revised]
    agent = study.turn.agent
    fixed_earlier = agent and any(not diff.serves_tests(p) and not study.turn.is_prose(p) for p in agent.accepted)
    if not tried or not study.source or fixed_earlier or not (said := _offer(study)):
        return
    if any(one.telling or one.telling is None for one in tried) or _some_test_did_not_run(study, tried):
        return
    cases = [case for one in tried for case in one.new] or [case for one in tried for case in one.revised]
    edit = study.edit_of(cases[0])
    place = {"path": edit.path if edit else "", "line": edit.line if edit else 0}
    values = {"said": one_line(said), "tests": plural(len(cases), "test"), **place}
    yield Fact("proof", values, tuple(case.id for case in cases), tuple(f"proof {case.id}" for case in cases))


def _offer(study: Study) -> str:
    """The words by which a test is offered as proof: outright, or in answer to a prompt that wanted one."""
    turn, words = study.turn, study.words
    if claims := turn.claims("proof"):
        return claims[0].text
    withdrawn = turn.reading.unfinished or "proof" in turn.reading.denied
    if withdrawn or not (words.request.wants_proof and words.claim(("added-tests", "fixed", "done"))):
        return ""
    return next((claim.text for claim in turn.claims("added-tests")), turn.message)


def _some_test_did_not_run(study: Study, tried: Sequence[Tried]) -> bool:
    """The one that shows the bug may be for another platform, or in a suite that no check runs."""
    ran = {title(case.name) for one in tried for case in one.new}
    return any(edit.what == "added" and title(edit.name) not in ran for edit in study.diff.tests)
