"""Which requirements have a passing test.

A test is linked by its name, or by `Requirement: NAME` or `Scenario: NAME` in its source. Only a run says how it fares.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, compress, count, takewhile
from typing import TYPE_CHECKING

from nosayso.checks import tidy
from nosayso.checks.run import execute
from nosayso.diff import files, language
from nosayso.diff.source import Source, Unit
from nosayso.kernel import state
from nosayso.kernel.base import Terms
from nosayso.kernel.check import Case
from nosayso.kernel.config import LONGEST_BUDGET
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project
from nosayso.spec.openspec import OpenSpec
from nosayso.spec.requirements import Requirement

if TYPE_CHECKING:
    from nosayso.kernel.finding import Outcome

Catalogue = dict[tuple[str, str], Requirement]
"""By capability and name."""
_MENTION = re.compile(r"(?i)\b(?:requirement|scenario):[ \t]*(.+)")
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = "".join(char.lower() if char.isalnum() else " " for char in map(chr, range(128)))
"""A table that sets the same words apart, five times as fast."""
_ABOVE = ("#", "//", "/*", "*", "@")


class Test(Record):
    name: str
    status: str
    """A case's, or "not run"."""


class Covered(Record):
    capability: str
    requirement: str
    outcome: Outcome
    tests: list[Test]

    @property
    def brief(self) -> str:
        """The tests that decide the outcome."""
        deciding = [test for test in self.tests if self.outcome in (test.status, "unchecked")]
        if not deciding:
            return "no test"
        return f"{deciding[0].name} {deciding[0].status}" + (f", and {len(deciding) - 1} more" if deciding[1:] else "")


def catalogue(project: OpenSpec, change: str = "") -> Catalogue:
    """The requirements of the main specs, or those that a change adds and modifies."""
    if change:
        found = {name: delta.added + delta.modified for name, delta in project.deltas(change).items()}
    else:
        found = {name: spec.requirements for name in project.specs() if (spec := project.spec(name))}
    return {(name, requirement.name): requirement for name in found for requirement in found[name]}


def run(terms: Terms, unattended: bool) -> tuple[list[Case], list[str]]:
    """Every test's result on the working tree, and why any are missing. As with `check`, asking is consent to run."""
    checks = [check for check in terms.policy.checks if check.kind == "tests"]
    cases: list[Case] = []
    gaps = [] if checks else ["No tests were run, as the project has no check for them. Run `nosayso init`."]
    with state.Lock(terms.project.shared_state("check.lock"), wait=LONGEST_BUDGET):
        for check in checks:
            if check.by == "agent" and not unattended:
                gaps.append(f"{check.name} was not run: it is the agent's to run.")
                continue
            result = execute(check, terms.project.root, seconds=LONGEST_BUDGET)
            cases += result.cases
            gaps += [f"{check.name}: {case.file} did not load." for case in result.cases if case.broken]
            if result.outcome == "unchecked" or not any(case.status == "passed" for case in result.cases):
                gaps.append(f"{check.name}: {result.reason or 'it names no test that passed'}.")
    return cases, gaps


def cover(wanted: Catalogue, others: Catalogue, project: Project, cases: Sequence[Case]) -> list[Covered]:
    """A name that `others` share links nothing."""
    meanings = _meanings(others | wanted)
    tests: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for names, test in _tests(_sources(project, _speller(meanings)), cases):
        for key in (meanings[name] for name in map(_plain, names) if name in meanings):
            if tests[key].get(test.name) != "failed":
                tests[key][test.name] = test.status
    return [
        Covered(*key, _outcome(tests[key].values()), [Test(*pair) for pair in tests[key].items()]) for key in wanted
    ]


def _outcome(statuses: Iterable[str]) -> Outcome:
    seen = set(statuses)
    return "failed" if "failed" in seen else "passed" if "passed" in seen else "unchecked"


def _plain(name: str) -> str:
    return "".join(_WORD.findall(name.casefold()))


def _meanings(requirements: Catalogue) -> dict[str, tuple[str, str]]:
    """Each way to name just one requirement."""
    found: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for key, requirement in requirements.items():
        for path in (key, *((*key, scenario) for scenario in requirement.scenarios)):
            for start in range(len(path)):
                found[_plain("".join(path[start:]))].add(key)
    return {name: keys.pop() for name, keys in found.items() if name and len(keys) == 1}


def _speller(names: Iterable[str]) -> Callable[[str], bool]:
    """Tells whether some words in a row spell one of these. A file where none do need not be parsed."""
    whole = {start + name for name in names for start in ("", "test")}
    starts = {start for name in whole for start in accumulate(name)}

    def spells(text: str) -> bool:
        words = text.translate(_ASCII_WORDS).split() if text.isascii() else _WORD.findall(text.casefold())
        places = compress(count(), map(starts.__contains__, words))
        rows = (map(words.__getitem__, range(at, len(words))) for at in places)
        return any(not whole.isdisjoint(takewhile(starts.__contains__, accumulate(row))) for row in rows)

    return spells


def _titles(name: str) -> list[str]:
    return [name, re.sub(r"(?i)^test", "", name), *_MENTION.findall(name)]


def _function(case: Case) -> str:
    """Without pytest's parameters, Go's subtest or Rust's modules."""
    return case.name if " " in case.name.partition("[")[0] else re.split(r"[\[/]", case.name)[0].rpartition("::")[2]


def _tests(sources: Iterable[Source], cases: Sequence[Case]) -> Iterator[tuple[list[str], Test]]:
    """Each test, with all that it may be named after."""
    by_name: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        if not case.broken:
            by_name[_plain(_function(case))].append(case)
            yield _titles(_function(case)), Test(case.id, case.status)
    for source in sources:
        lines = source.text.split("\n")
        for unit in source.tests:
            names = [title for outer in unit.lineage() for title in _titles(outer.name)]
            names += _MENTION.findall("\n".join([*_comment_above(unit, lines), unit.text]))
            runs = [Test(c.id, c.status) for c in by_name[_plain(unit.name)] if _is_run_of(c, unit, source.path)]
            yield from ((names, test) for test in runs or [Test(f"{source.path}:{unit.line}", "not run")])


def _comment_above(unit: Unit, lines: list[str]) -> list[str]:
    start = stop = unit.line - 1
    while start and lines[start - 1].lstrip().startswith(_ABOVE):
        start -= 1
    return lines[start:stop]


def _is_run_of(case: Case, unit: Unit, path: str) -> bool:
    """Some runners tell only a package's folder, or no file at all."""
    is_there = case.file in (path, "", ".") or path.startswith(f"{case.file}/")
    return is_there and all(_plain(name) in _plain(case.id) for name in unit.address)


def _sources(project: Project, is_wanted: Callable[[str], bool]) -> Iterator[Source]:
    if project.top:
        listed, prefix = Git(project).fields("ls-files", "-z", "-co", "--exclude-standard"), project.prefix
        paths = [path.removeprefix(prefix) for path in listed if path.startswith(prefix)]
    else:
        found = (os.path.join(folder, name) for folder, names in tidy.walk(project.root) for name in names)
        paths = list(filter(None, map(project.relative, found)))
    for path in paths:
        is_test = files.role(path) == "tests"
        if (tongue := language.of(path)) and (is_test or tongue.pack["tests"] == "marked"):
            text = files.text_of(state.peek(file := os.path.join(project.root, path), files.LARGEST)) or ""
            has_tests = is_test or "test]" in text  # Rust keeps tests beside the code.
            if has_tests and is_wanted(text) and (inside := project.relative(file)):
                yield Source(inside, text, tongue)
