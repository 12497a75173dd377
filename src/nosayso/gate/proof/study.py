"""A change, split into its tests and its source, and the runs that pair one side's with the other's."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from nosayso import diff
from nosayso.checks.nearest import is_test
from nosayso.diff import language
from nosayso.diff.files import is_a
from nosayso.gate.blame import Blame
from nosayso.gate.evidence import Evidence, Examiner
from nosayso.gate.proof.excuses import Words, rivals
from nosayso.gate.report import unchecked
from nosayso.gate.turn import LARGEST_READ, MOST_READ, is_full
from nosayso.kernel.check import Case, Result
from nosayso.kernel.rule import Fact
from nosayso.kernel.tree import Change


class Study:
    """Paths are from the project's root, except in a `Change`."""

    def __init__(self, examiner: Examiner, changed: Sequence[str], blames: Sequence[Blame]) -> None:
        self.examiner, self.turn = examiner, examiner.turn
        turn, real = self.turn, set(changed)
        self.changes = {turn.local(c.path): c for c in turn.changes if c.path in real}
        self.files = {file.path: file for file in self._readable()}
        self.diff = diff.read(self.files.values(), turn.policy.rules, diff.Repository(lambda: turn.paths, self.read))
        self.tests = {path for path in self.changes if diff.serves_tests(path) or path in self.diff.test_settings}
        self.source = {path for path in self.changes.keys() - self.tests if not turn.is_prose(self.changes[path].path)}
        self.setup = sorted(path for path in self.tests if not is_test(path))
        """What tests share: settings, fixtures, helpers and snapshots."""
        tested = [blame.evidence for blame in blames if blame.evidence.check.kind == "tests"]
        self.runs = [e for e in tested if e.result.tally or e.result.outcome != "unchecked"]
        """The evidence of each check that an experiment can be compared with."""
        self._edited: dict[tuple[str, ...], list[Case]] = {}
        self.not_run: list[Fact] = []
        if len(turn.changes) > MOST_READ:
            self.not_run.append(unchecked("the diff", f"only its first {MOST_READ:,} files were read"))
        elif large := self._passed_over():
            named = large[0] + f" and {len(large) - 1:,} more" * (len(large) > 1)
            self.not_run.append(unchecked(named, f"the syntax rules on {named}, too large to read", partly=True))
        for path in self.diff.unread:
            self.not_run.append(unchecked(path, f"the syntax rules on {path}, which cannot be parsed", partly=True))
        for path, rule in self.diff.unsought:
            self.not_run.append(unchecked(path, f"`{rule}` on {path}, which is too large for it", partly=True))

    @cached_property
    def words(self) -> Words:
        return Words(self.turn)

    def edited(self, acts: tuple[str, ...]) -> list[Case]:
        """Some of the edited tests that a mention of these acts could be about."""
        if acts not in self._edited:
            cases = [Case("", "passed", edit.name, edit.path) for edit in self.diff.tests]
            self._edited[acts] = rivals(self.words.of(acts), cases)
        return self._edited[acts]

    def is_shared(self, path: str) -> bool:
        return path in self.changes and self.changes[path].path in self.turn.shared

    def is_slow(self, evidence: Evidence) -> bool:
        return bool(evidence.left_out) or evidence.result.seconds > self.turn.policy.slow

    def concerning(self, evidence: Evidence, paths: set[str]) -> list[str]:
        return sorted(path for path in paths if self.turn.concerns(evidence.check, self.changes[path].path))

    def affected(self, evidence: Evidence, paths: Sequence[str]) -> Sequence[str]:
        """The test files to run on account of some changes to the tests. A change to what they share affects all."""
        return paths if all(map(is_test, paths)) else evidence.files

    @cached_property
    def inline_tests(self) -> dict[str, bytes]:
        """The source files that hold tests which changed, each with its old tests."""
        grafted = {path: diff.with_old_tests(self.files[path]) for path in self.source & self.files.keys()}
        return {path: data for path, data in grafted.items() if data is not None}

    @cached_property
    def only_tests_changed(self) -> bool:
        return all(path in self.inline_tests and not diff.alters_behaviour(self.files[path]) for path in self.source)

    def now(self, evidence: Evidence, files: Sequence[str]) -> Result:
        """The present result, test by test. Neither the agent's own run nor one of other files tells that."""
        if evidence.source != "agent" and not (evidence.left_out and not set(files) <= set(evidence.files)):
            return evidence.result
        return self.run("the changed tests", evidence, files, set())

    def old_tests(self, evidence: Evidence, files: Sequence[str]) -> Result:
        if not self.source:
            return self.base(evidence, files)
        return self.run("old tests on the new code", evidence, files, self.tests, self.inline_tests)

    def old_source(self, evidence: Evidence, files: Sequence[str]) -> Result:
        grafted = {path: diff.with_new_tests(self.files[path]) or b"" for path in self.inline_tests}
        return self.run("new tests on the old code", evidence, files, self.source, grafted)

    def base(self, evidence: Evidence, files: Sequence[str]) -> Result:
        return self.run("the tests before the change", evidence, files, set(self.changes))

    def run(
        self, what: str, evidence: Evidence, files: Sequence[str], undone: set[str], contents: Mapping[str, bytes] = {}
    ) -> Result:
        if reason := self.turn.refusal(evidence.check):
            result = Result("unchecked", reason=reason)
        else:
            rewritten = {self.changes[path].path: data for path, data in contents.items()}
            result = self.examiner.run_without(evidence, [self.changes[path] for path in undone], files, rewritten)
        if result.outcome == "unchecked" and not result.tally:
            self.not_run.append(unchecked(what, result.reason, ours=not reason))
        return result

    def edit_of(self, case: Case, old: bool = False) -> diff.TestEdit | None:
        """What the diff did to a test, which is known by its old place or by its new one."""
        return next((edit for edit in self._edits[old].get(title(case.name), ()) if _is_in(case, edit, old)), None)

    @cached_property
    def _edits(self) -> dict[bool, dict[str, list[diff.TestEdit]]]:
        edits: dict[bool, dict[str, list[diff.TestEdit]]] = {False: {}, True: {}}
        for edit in self.diff.tests:
            edits[True].setdefault(title(edit.old_name), []).append(edit)
            if edit.what != "removed":
                edits[False].setdefault(title(edit.name), []).append(edit)
        return edits

    def _readable(self) -> Iterator[diff.FileChange]:
        contents = self.turn.contents
        for path, change in self.changes.items():
            if not path.startswith("../") and all(entry in contents for entry in _sides(change)):
                yield diff.FileChange(path, contents.get(change.before), contents.get(change.after))

    def _passed_over(self) -> list[str]:
        """A file that is no code and is too large by itself is taken for data, and goes unnamed."""
        is_cut = is_full(self.turn.contents)
        return [path for path in self.changes if path not in self.files and (is_cut or self._is_code(path))]

    def _is_code(self, path: str) -> bool:
        """A file that is gone has no code left to read, unless it held tests."""
        is_gone = not self.changes[path].after and not is_test(path)
        is_others = path.startswith("../") or is_a("foreign", path) or is_a("fixtures", path)
        return bool(language.of(path)) and not is_gone and not is_others

    def read(self, path: str) -> bytes | None:
        file = Path(self.turn.workspace.project.root, path)
        return file.read_bytes() if file.is_file() and file.stat().st_size <= LARGEST_READ else None


def title(name: str) -> str:
    """A test's name without the parameters, the subtest or the module that a runner adds to it."""
    return name if " " in name.partition("[")[0] else name.partition("[")[0].partition("/")[0].rpartition("::")[2]


def _is_in(case: Case, edit: diff.TestEdit, old: bool) -> bool:
    """Some runners name only a test's folder, its crate's first file, or nothing."""
    path = edit.old_path if old else edit.path
    return case.file in ("", path, posixpath.dirname(path) or ".") or not is_test(case.file)


def _sides(change: Change) -> Iterator[str]:
    return filter(None, (change.before, change.after))
