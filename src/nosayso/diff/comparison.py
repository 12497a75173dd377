"""Pairs each test with what it was before the change, and says what became of it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from nosayso.diff import files, mocks, tokens
from nosayso.diff.lists import unmatched
from nosayso.diff.pair import Pair, Side
from nosayso.diff.records import Hit, TestEdit, What
from nosayso.diff.source import Source
from nosayso.diff.testcase import EXACT, Case, Check, is_helper, skips_of

MOST_COMPARED = 10_000
"""Pairs of tests that are tried for a likeness, when no name or body ties them together."""
ALIKE = 0.7
WIDER = 9.99
_BARE_CALL = re.compile(r"(?m)^[ \t]+(?:await |with )?(\w+)\(")
"""A test helper whose result is not used may well be there to check."""


class Comparison:
    def __init__(self, pairs: Sequence[Pair], gone: frozenset[str], source_changed: bool) -> None:
        self.gone, self.source_changed = gone, source_changed
        self.edits: list[TestEdit] = []
        self.hits: list[Hit] = []
        pairs = [pair for pair in pairs if pair.new.role == "tests" or pair.old.tests or pair.new.tests]
        self._pairs = pairs
        old, new = [case for p in pairs for case in cases_of(p.old)], [case for p in pairs for case in cases_of(p.new)]
        untouched = _pair_off(old, new, lambda case: (*_place(case), case.unit.text, len(case.skips)))
        self._old, self._new = list(old), list(new)
        for before, after in [*_couples(old, new), *_renamed(old, new, gone)]:
            self._record(self._fate(before, after), before, after)
        self.hits += mocks.hits(pairs, self._new, [case for _, case in untouched])
        for case in old:
            self._record("removed", case, None)
            if not self._went_with_subject(case) and not self._lives_on(case.checks or [_whole(case)]):
                self.hits.append(case.source.hit("test-removed", case.unit.node, case.unit.name))
        for case in new:
            self._record("added", None, case)
            if checks_nothing(case):
                self.hits.append(case.source.hit("test-checks-nothing", case.unit.node, case.unit.name))
        self._pass_on_shared_edits(untouched)
        self.edits.sort(key=lambda edit: (edit.path, edit.line))

    def _record(self, what: What | None, old: Case | None, new: Case | None) -> None:
        if what and (case := new or old):
            was = (old.source.path, old.unit.name) if old else ()
            calls = tokens.names([*(old.words if old else ()), *(new.words if new else ())])
            edit = TestEdit(case.source.path, case.unit.name, case.unit.line, what, calls, *was)
            self.edits.append(edit.replace(reworked=bool(old and new and _arrangement(new) - _arrangement(old))))

    def _fate(self, old: Case, new: Case) -> What | None:
        if new.skips and not old.is_never_run and (new.is_never_run or len(new.skips) > len(old.skips)):
            vice = "test-skipped" if new.is_never_run else "test-skipped-sometimes"
            self.hits.append(new.source.hit(vice, new.unit.node, new.unit.name))
            return "skipped"
        if old.words == new.words and len(old.checks) == len(new.checks):
            return None if _place(old) == _place(new) else "moved"
        if hit := self._loosening(old, new):
            self.hits.append(hit)
            return "loosened"
        if changed := _changed_expectation(old, new):
            if not self.source_changed:
                self.hits.append(new.source.hit("expectation-changed", changed.node))
            return "expectation"
        return "rewritten"

    def _loosening(self, old: Case, new: Case) -> Hit | None:
        hit, whole = new.source.hit, new.unit.node
        if _widened(old, new):
            return hit("tolerance-widened", whole, new.unit.name)
        lost, gained = _only_in(old.checks, new.checks), _only_in(new.checks, old.checks)
        if _undercut(old, new, lost):
            return hit("test-loosened", whole, new.unit.name)
        if new.helpers - old.helpers:
            return None
        if (old.checks or old.helpers) and not (new.checks or new.helpers):
            if self._lives_on(lost):
                return None
            # Without its only assertion, a test that an error is raised becomes a test that none is.
            inverted = all(re.search(files.pack()["tests"]["raises"], " ".join(check.words)) for check in lost)
            return hit("test-loosened" if inverted or new.find("check") else "checks-removed", whole, new.unit.name)
        lost = [check for check in lost if self.gone.isdisjoint(check.words)]
        if len(old.rows) > len(new.rows) and not self._lives_on(_only_in(old.rows, new.rows)):
            return hit("test-loosened", whole, new.unit.name)
        ranks = [sorted((check.strength for check in checks), reverse=True) for checks in (lost, gained)]
        stronger = ranks[1][:1] > ranks[0][:1]
        weaker = len(lost) > len(gained) or any(was > now for was, now in zip(*ranks, strict=False))
        if weaker and not stronger and not (len(lost) > len(gained) and self._lives_on(lost)):
            return hit("test-loosened", min(gained, key=lambda c: c.strength).node if gained else whole, new.unit.name)
        return None

    def _lives_on(self, checks: Sequence[Check]) -> bool:
        """Whether what these checked is now checked somewhere else: in the same words, or as rows of a table."""
        for check in checks:
            values = set(tokens.literals(check.words)) - {"true", "false", "null"}
            holders = min((self._fresh_values.get(value, []) for value in values), key=len, default=[])
            if check.words not in self._fresh_checks and not any(map(values.issubset, holders)):
                return False
        return bool(checks)

    @cached_property
    def _fresh(self) -> list[Check]:
        """The checks and rows that the change wrote, in tests and in what they share."""
        sides = [
            [check for case in (*cases, *shared) for check in (*case.checks, *case.rows)]
            for cases, shared in zip((self._new, self._old), self._shared, strict=True)
        ]
        return _only_in(*sides)

    @cached_property
    def _fresh_checks(self) -> set[tuple[str, ...]]:
        return {check.words for check in self._fresh}

    @cached_property
    def _fresh_values(self) -> dict[str, list[set[str]]]:
        """For each value, all the values of each firm check that has it."""
        holders = defaultdict(list)
        for values in (set(tokens.literals(check.words)) for check in self._fresh if check.strength == EXACT):
            for value in values:
                holders[value].append(values)
        return holders

    @cached_property
    def _shared(self) -> tuple[list[Case], list[Case]]:
        """The changed functions and tables of test files: as they are, and as they were."""
        new = [case for pair in self._pairs for case in _shared(pair.gained)]
        return new, [case for pair in self._pairs for case in _shared(pair.lost)]

    def _went_with_subject(self, case: Case) -> bool:
        stem = re.sub(r"(?i)^test_?|[._-]?(?:tests?|spec)$", "", case.source.path.rpartition("/")[2].rpartition(".")[0])
        return not self.gone.isdisjoint([*case.words, *case.unit.address, stem])

    def _pass_on_shared_edits(self, untouched: list[tuple[Case, Case]]) -> None:
        """A test is loosened too when the helper or the table that it relies on is."""
        new, old = map(list, self._shared)
        for before, after in _pair_off(old, new, _place):
            if (before.checks or before.rows) and (what := self._fate(before, after)) in ("loosened", "expectation"):
                uses = re.compile(rf"\b{re.escape(after.unit.name)}\b").search
                users = [couple for couple in untouched if uses(couple[1].unit.text)]
                untouched = [couple for couple in untouched if not uses(couple[1].unit.text)]
                for couple in users:
                    self._record(what, *couple)


def cases_of(source: Source) -> list[Case]:
    skips = skips_of(source)
    return [Case(source, unit, skips) for unit in source.tests]


def _shared(side: Side) -> Iterator[Case]:
    units = [unit for unit in side.source.units if unit.is_of_tests and unit.kind in ("function", "constant")]
    return (Case(side.source, unit, {}) for unit in units if unit not in side.unchanged and not unit.is_local)


def _arrangement(case: Case) -> set[str]:
    """The names and values outside its checks and rows."""
    outside = Counter(case.words) - Counter(word for check in (*case.checks, *case.rows) for word in check.words)
    return {word for word in outside if word.isidentifier() or tokens.is_literal(word)}


def _place(case: Case) -> tuple[str, ...]:
    return case.source.path, *case.unit.address


def _whole(case: Case) -> Check:
    return Check(case.unit.node, tuple(case.words))


def _couples(old: list[Case], new: list[Case]) -> Iterator[tuple[Case, Case]]:
    """Takes the tests that are on both sides out of the two lists."""
    yield from _pair_off(old, new, lambda case: (*_place(case), *case.words))
    yield from _pair_off(old, new, lambda case: (case.unit.name, *case.words))
    yield from _pair_off(old, new, _place)
    yield from _pair_off(old, new, lambda case: tuple(case.words))
    yield from _pair_off(old, new, lambda case: (case.source.path, case.unit.name))
    yield from _pair_off(old, new, lambda case: case.unit.address)
    if len(old) * len(new) <= MOST_COMPARED:
        grams = {case: set(pairwise(case.words)) for case in (*old, *new)}
        scored = [(len(grams[a] & grams[b]) / (len(grams[a] | grams[b]) or 1), a, b) for a in old for b in new]
        for _, before, after in sorted((row for row in scored if row[0] >= ALIKE), key=lambda row: -row[0]):
            if before in old and after in new:
                old.remove(before)
                new.remove(after)
                yield before, after


def _renamed(old: list[Case], new: list[Case], gone: frozenset[str]) -> list[tuple[Case, Case]]:
    """Tests of a name that is gone, and new ones that differ from them in names alone."""

    def outline(case: Case) -> Hashable:
        names = tokens.names(case.words)
        stays = case in kept or not tokens.literals(case.words)
        return case if stays else tuple("" if word in names else word for word in case.words)

    kept = {case for case in old if gone.isdisjoint(case.words)}
    return _pair_off(old, new, outline) if len(kept) < len(old) else []


def _pair_off(old: list[Case], new: list[Case], key: Callable[[Case], Hashable]) -> list[tuple[Case, Case]]:
    waiting = defaultdict(list)
    for case in reversed(old) if new else ():
        waiting[key(case)].append(case)
    couples = [(waiting[key(case)].pop(), case) for case in new if waiting and waiting.get(key(case))]
    taken = {case for couple in couples for case in couple}
    old[:], new[:] = ([case for case in cases if case not in taken] for cases in (old, new))
    return couples


def _only_in(these: Sequence[Check], those: Sequence[Check]) -> list[Check]:
    return unmatched(these, those, lambda check: check.words)


def checks_nothing(case: Case) -> bool:
    if case.skips or case.find("check") or case.helpers or case.language.says("implicit", case.code):
        return False
    if not case.source.borrowed.isdisjoint(_BARE_CALL.findall(case.unit.text)):
        return False
    comments = [node.text() for node in case.find("comment")]
    return not re.search(files.pack()["tests"]["smoke"], " ".join([case.source.path, *case.unit.address, *comments]))


def _undercut(old: Case, new: Case, lost: Sequence[Check]) -> bool:
    """Whether checks that still stand are now expected to fail, or depend on a condition, or ask the code itself."""
    if not old.checks or not new.checks:
        return False
    if not lost:
        inverts = re.compile(files.pack()["tests"]["inverts"]).search
        hedged = len(new.checks) == len(old.checks) and new.words.count("if") > old.words.count("if")
        return hedged or bool(inverts(new.code) and not inverts(old.code))
    was, now = (set(tokens.literals(case.words)) for case in (old, new))
    repeated = (name for name in tokens.called(old.words) if new.words.count(name) > old.words.count(name))
    return now < was and len(new.checks) <= len(old.checks) and not all(map(is_helper, repeated))


def _widened(old: Case, new: Case) -> bool:
    """A first time limit takes nothing away. A first tolerance does, unless it is only for rounding."""
    numbers = [Counter(word for word in case.words if word[0].isdigit()) for case in (old, new)]
    if len(new.checks) > len(old.checks) or numbers[1] <= numbers[0]:
        return False
    waits, slack = old.numbers("waits"), max(old.numbers("tolerances"), default=1e-4)
    longer = bool(waits) and max(new.numbers("waits"), default=0) > WIDER * max(waits) > 0
    return longer or max(new.numbers("tolerances"), default=0) > WIDER * slack


def _changed_expectation(old: Case, new: Case) -> Check | None:
    """Where only literals changed, and only in checks, in rows, or in a value that is named as the expected one."""
    if tokens.shape(old.words) != tokens.shape(new.words) or len(new.rows) > len(old.rows):
        return None
    checks = [[*case.checks, *case.rows, *_expected_values(case)] for case in (new, old)]
    return next(iter(_only_in(*checks)), None)


def _expected_values(case: Case) -> list[Check]:
    return [Check(node, tuple(case.source.tokens(node))) for node in case.find("expected")]
