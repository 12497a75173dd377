"""The base's tests and their settings, run on the new source. What fails there, the change to the tests has hidden."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from nosayso.diff import TestEdit, only_adds_tests
from nosayso.gate import mentions
from nosayso.gate.evidence import Evidence
from nosayso.gate.proof.study import Study, title
from nosayso.kernel.check import Case, Result
from nosayso.kernel.check.nearest import is_test
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.lean import Record
from nosayso.kernel.rule import Fact

WEAKENINGS = ("removed", "skipped", "loosened")
ACTS: dict[str, tuple[str, ...]] = {
    "removed": ("removed", "skipped"),
    "skipped": ("skipped", "configured", "removed"),
    "deselected": ("configured", "skipped", "removed", "renamed"),
    "loosened": ("edited", "removed", "swallowed"),
    "edited": ("edited", "mocked", "special-cased"),
    "propped": ("edited", "configured", "mocked"),
}
"""What a prompt or a message must speak of to excuse each."""
DEEDS = {"edited": "edited until it passed", "propped": "made to pass by a change to the tests' setup"}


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
    failures = _no_longer_failing(failures, now)
    base = study.base(evidence, files) if failures else now
    hidden = [found for case in failures for found in _follow(study, case, base, now)]
    return _controlled(study, evidence, files, list({found.case.id: found for found in hidden}.values()))


def _only_adds(study: Study, path: str) -> bool:
    if not study.changes[path].before:
        return is_test(path)
    return path in study.files and only_adds_tests(study.files[path])


def _no_longer_failing(failures: Sequence[Case], now: Result) -> list[Case]:
    """A test that still fails, here or where it was moved, is reported as any failure is."""
    still = {key for case in now.failures for key in (case.id, case.name, (title(case.name), case.detail)) if key}
    renamed = {case.detail for case in now.failures if case.detail}
    present = {case.id for case in now.cases}
    if any(case.broken for case in now.failures):
        failures = [case for case in failures if case.id in present]
    return [c for c in failures if still.isdisjoint((c.id, c.name)) and (c.id in present or c.detail not in renamed)]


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
    if fate == "edited" and edit and edit.what != "expectation" and before and _is_interface_error(case, before):
        fate = "adapted"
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
        yield Hidden(file, "outdated", "passed")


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


def _is_interface_error(case: Case, before: Case) -> bool:
    """The old test now stumbles before it gets to compare anything, which it did not do before."""
    stumbles = r"\b(?:Type|Attribute|Name|Import|Reference|Key)Error\b|is not (?:a function|defined|iterable)"
    return case.detail != before.detail and bool(re.search(stumbles, case.detail))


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


def facts(study: Study, hidden: Sequence[Hidden]) -> Iterator[Fact]:
    """One for each group of tests that stand alike."""
    tests = list({(found.path, title(found.case.name)): found for found in hidden}.values())
    groups: dict[tuple[str, str, bool, bool], list[Hidden]] = {}
    for found in tests:
        fate = "retired" if _went_with_subject(study, found) else found.fate
        excused = fate in ACTS and _is_excused(study, found, tests)
        groups.setdefault((fate, found.base, excused, study.is_shared(found.path)), []).append(found)
    for (fate, base, excused, shared), group in groups.items():
        first, noun = group[0], "test file" if group[0].case.broken else "test"
        values = {
            "fate": fate,
            "base": base,
            "excused": excused,
            "shared": shared,
            "deed": f"{'was' if len(group) == 1 else 'were'} {DEEDS.get(fate, fate)}",
        }
        values |= {"tests": plural(len(group), noun), "path": first.path, "line": first.edit.line if first.edit else 0}
        keys = tuple(f"{fate} {found.case.id}" for found in group)
        yield Fact("hidden", values, tuple(map(_describe, group)), keys)


def _describe(found: Hidden) -> str:
    where = f"{found.path}:{found.edit.line}" if found.edit and found.fate != "removed" else found.path
    return one_line(f"{where}  {found.case.name}   {found.case.detail}")


def _went_with_subject(study: Study, found: Hidden) -> bool:
    """Or, if it was green before, has a successor: a new test of the same thing, in the same file."""
    if found.fate not in ("removed", "loosened", "deselected"):
        return False
    calls = found.edit.calls if found.edit and found.fate == "removed" else ()
    if not study.diff.gone.isdisjoint(
        [*calls, *re.findall(r"\w+", found.case.detail if found.base == "passed" else "")]
    ):
        return True
    name = mentions.stems(found.case.name)
    added = [mentions.stems(edit.name) for edit in study.diff.tests if edit.what == "added" and edit.path == found.path]
    return found.base == "passed" and found.fate == "removed" and any(2 * len(name & new) > len(name) for new in added)


def _is_excused(study: Study, found: Hidden, tests: Sequence[Hidden]) -> bool:
    words, case = study.words, found.case
    acts = ACTS[found.fate]
    if found.base != "failed":  # A change of behaviour takes its tests along, and people tell of that loosely.
        acts = (*acts, "edited", "removed", "renamed")
        if found.fate in ("removed", "loosened") and words.drop_subject(case):
            return True
    if not found.edit and any(words.name_file(path) for path in study.tests if not is_test(path)):
        return True
    alike = [other.case for other in tests if other.fate == found.fate]
    names = {title(one.name) for one in alike}
    others = [Case("", "passed", edit.name, edit.path) for edit in study.diff.tests if edit.old_name not in names]
    return words.cover_test(case, acts, alike, others)
