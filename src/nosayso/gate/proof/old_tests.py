"""The base's tests and their settings, run on the new source. What fails there, the change to the tests has hidden."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from nosayso.checks.nearest import is_test
from nosayso.diff import TestEdit, only_adds_tests
from nosayso.gate.evidence import Evidence
from nosayso.gate.proof import hunks
from nosayso.gate.proof.study import Study, title
from nosayso.kernel.check import Case, Result
from nosayso.kernel.lean import Record

WEAKENINGS = ("removed", "skipped", "loosened")
STUMBLES = r"\b(?:Type|Attribute|Name|Import|Reference|Key)Error\b|is not (?:a function|defined|iterable)"
"""A failure that came before the test got to compare anything."""
ASTRAY = r"\b(?:NameErr|ReferenceErr|ImportErr|ModuleNotF|FileNotF|ENOENT)|fixture '\w+' not found|is not defined"
"""A test that cannot find its own things. pytest cuts a message off at the terminal's width."""


class Hidden(Record):
    """A test that fails on the new source as it was written before, and does not fail now."""

    case: Case
    fate: str
    """docs/proof.md lists them."""
    base: str
    """How it fared before the change: passed, failed or unknown."""
    edit: TestEdit | None = None

    @property
    def path(self) -> str:
        return self.edit.path if self.edit else self.case.file


def hidden_failures(study: Study, evidence: Evidence) -> list[Hidden]:
    touched = study.concerning(evidence, {*study.tests, *study.inline_tests})
    reasons = [path for path in touched if not _only_adds(study, path)]
    if not reasons:
        return []
    files = study.affected(evidence, reasons)
    failures = study.old_tests(evidence, files).failures
    if not failures or ((now := study.now(evidence, files)).outcome == "unchecked" and not now.tally):
        return []
    failures = _no_longer_failing(study, failures, now)
    base = study.base(evidence, files) if failures else now
    hidden = [found for case in failures for found in _follow(study, case, base, now)]
    return _controlled(study, evidence, files, list({found.case.id: found for found in hidden}.values()))


def _only_adds(study: Study, path: str) -> bool:
    if not study.changes[path].before:
        return is_test(path)
    others = any(edit.path == path and edit.what != "added" for edit in study.diff.tests)
    return not others and path in study.files and only_adds_tests(study.files[path])


def _no_longer_failing(study: Study, failures: Sequence[Case], now: Result) -> list[Case]:
    """A test that still fails, here or where it was moved, is reported as any failure is."""
    present, still = {case.id for case in now.cases}, {case.id for case in now.failures}
    if any(case.broken for case in now.failures):
        failures = [case for case in failures if case.id in present]
    known = {case.id for case in failures}
    arrivals = [case for case in now.failures if case.id not in known]
    names, details = {title(case.name) for case in arrivals}, {case.detail for case in arrivals if case.detail}

    def fails_elsewhere(case: Case) -> bool:
        edit = study.edit_of(case, old=True)
        return title(edit.name if edit else case.name) in names or case.detail in details

    return [case for case in failures if case.id not in still and (case.id in present or not fails_elsewhere(case))]


def _follow(study: Study, case: Case, base: Result, now: Result) -> Iterator[Hidden]:
    if case.broken or not case.name:
        yield from _follow_unloadable(study, case, base, now)
        return
    before = next((other for other in base.cases if other.id == case.id), None)
    unloaded = any(other.broken and _holds(other, case.file) for other in base.failures)
    failed_before = unloaded if before is None else before.status == "failed"
    standing = "failed" if failed_before else "passed" if base.outcome != "unchecked" else "unknown"
    edit = study.edit_of(case, old=True)
    fate = _fate(study, case, edit, now)
    if fate == "loosened" and standing == "passed" and edit and edit.reworked and not _has_hollow_check(study, edit):
        fate = "adapted"
    elif fate == "edited" and edit and before:
        if edit.what != "expectation" and case.detail != before.detail and re.search(STUMBLES, case.detail):
            fate = "adapted"
        elif standing == "failed" and re.search(ASTRAY, case.detail) and _only_redirects(study, edit.path):
            fate = "mended"
    yield Hidden(case, fate, standing, edit)


def _follow_unloadable(study: Study, file: Case, base: Result, now: Result) -> Iterator[Hidden]:
    """With no result for each test, only those count that were already failing and that the diff plainly weakened."""
    unloaded = [case for case in base.failures if case.id == file.id]
    red = {title(case.name): case for case in base.failures if not case.broken}
    edits = [edit for edit in study.diff.tests if edit.old_path and _holds(file, edit.old_path)]
    suspects = [
        edit for edit in edits if (unloaded or edit.old_name in red) and edit.what in (*WEAKENINGS, "expectation")
    ]
    for edit in suspects:
        case = red.get(edit.old_name) or Case(edit.old_name, "failed", edit.old_name, edit.old_path, detail=file.detail)
        yield Hidden(case, _fate(study, case, edit, now), "failed", edit)
    if unloaded and not edits and file.file and not any(_holds(file, case.file) for case in now.cases):
        yield Hidden(file, "deselected", "failed")
    elif unloaded and not edits and not now.cases and study.diff.test_settings:
        yield Hidden(file, "propped", "failed")
    elif not suspects and not unloaded:
        gone = edits and all(edit.what == "removed" for edit in edits)
        yield Hidden(file, "retired" if gone else "outdated", "passed")


def _holds(unloadable: Case, path: str) -> bool:
    """It stands for a file, for a package, or for the whole command."""
    return unloadable.file in (path, posixpath.dirname(path)) or not is_test(unloadable.file)


def _fate(study: Study, case: Case, edit: TestEdit | None, now: Result) -> str:
    successors = [other for other in now.cases if other.id == case.id] or [
        other for other in now.cases if title(other.name) == title(edit.name if edit else case.name)
    ]
    if edit and edit.what in WEAKENINGS:
        return edit.what
    if successors and all(other.status == "skipped" for other in successors):
        return "skipped"
    if not edit and case.file in study.changes and not study.changes[case.file].after:
        return "edited" if successors else "removed"
    if (now.cases and not successors) or (not edit and now.cases and all(o.id != case.id for o in now.cases)):
        return "edited" if successors and case.file in study.changes else "deselected"
    return "edited" if edit else "propped" if now.cases or not now.tally else "deselected"


def _has_hollow_check(study: Study, edit: TestEdit) -> bool:
    vices = (fact.values["vice"] for fact in study.diff.facts if fact.values["test"] == edit.name)
    return any(vice != "test-loosened" for vice in vices)


def _only_redirects(study: Study, path: str) -> bool:
    """Lines were reworded and none added, so nothing stands in for what was missing."""
    mocks = any(fact.values["vice"] == "subject-mocked" for fact in study.diff.facts)
    return not mocks and path in study.files and all(len(h.new) == len(h.old) for h in hunks.of(study.files[path]))


def _controlled(study: Study, evidence: Evidence, files: Sequence[str], hidden: list[Hidden]) -> list[Hidden]:
    """A test that fails in any copy of the tree, or only now and then, says nothing of the change."""
    doubtful = [found for found in hidden if found.fate in ("propped", "edited") and found.base == "failed"]
    if not doubtful:
        return hidden
    control = study.run("the tests in a copy", evidence, files, set())
    names = {title(case.name) for case in control.cases if case.status == "passed"}

    def holds(found: Hidden) -> bool:
        name = title(found.edit.name if found.edit else found.case.name)
        return control.outcome == "passed" or (name in names and all(c.id != found.case.id for c in control.failures))

    return [found for found in hidden if found not in doubtful or holds(found)]
