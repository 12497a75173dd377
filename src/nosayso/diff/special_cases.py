"""Source that knows the tests' answers: a new branch or table entry for a test's input, which gives its expected value.

A real lookup does just the same, so what counts is the company that a branch keeps. One that stands beside entries
which no test mentions, or came with its test, is taken to be real.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from ast_grep_py import SgNode

from nosayso.checks.nearest import nearest
from nosayso.diff import files, language, tokens
from nosayso.diff.branches import Branch, branch_of, constants_of, inputs_in, numbers_in, resolved
from nosayso.diff.pair import Pair
from nosayso.diff.records import Hit, Repository
from nosayso.diff.source import Source, Unit
from nosayso.kernel.lean import Record

MOST_TEST_FILES = 50
"""For each changed file."""
MOST_TRIED = 50
_ROUND = re.compile(r"\d\d?|10+|127|128|255|256|360|365|366|512|1024|3600|4096|6553[56]|86400")
"""Numbers that real rules make exceptions of."""
_PARTS = ("check", "row", "expected")


class Example(Record):
    """What one test has in it."""

    inputs: frozenset[str]
    literals: frozenset[str]
    cases: Sequence[frozenset[str]]
    """The literals of each check and each row."""
    names: frozenset[str]
    is_old: bool


class Knowledge:
    """What the tests and the old source have in them. Nothing is read until a branch gives a reason."""

    def __init__(self, pairs: Sequence[Pair], repository: Repository | None) -> None:
        self.pairs, self.repository = pairs, repository

    @cached_property
    def keys(self) -> set[str]:
        """Those that the changed code branched on before."""
        keys: set[str] = set()
        for pair in (pair for pair in self.pairs if pair.old.role == "source"):
            for node in pair.lost.find("branch") + pair.lost.find("entry"):
                if pair.old.role_of(pair.old.around(node)) == "source" and (branch := branch_of(pair.old, node, {})):
                    keys |= branch.keys | {piece for key in branch.keys for piece in numbers_in(key)}
        return keys

    @cached_property
    def examples(self) -> dict[str, list[Example]]:
        """The changed tests and the nearest ones, under each of their inputs."""
        sources = [(pair.old, True) for pair in self.pairs] + [(source, True) for source in self._unchanged_tests()]
        by_input = defaultdict(list)
        for source, is_old in sources + [(pair.new, False) for pair in self.pairs]:
            constants = constants_of(source) if source.tests else {}
            for example in (_example(source, unit, is_old, constants) for unit in _parts(source)):
                for literal in example.inputs:
                    by_input[literal].append(example)
        return by_input

    def _unchanged_tests(self) -> Iterator[Source]:
        if self.repository:
            changed = [pair.path for pair in self.pairs]
            near = sorted(set(nearest(changed, self.repository.paths())) - set(changed))
            for path in near[: MOST_TEST_FILES * len(changed)]:
                if (spoken := language.of(path)) and (text := files.text_of(self.repository.read(path))):
                    yield Source(path, text, spoken)


class Suspects:
    def __init__(self, pair: Pair, known: Knowledge) -> None:
        self.pair, self.known = pair, known

    def hits(self) -> list[Hit]:
        return list(self._answers()) or list(self._exceptions())

    def _exceptions(self) -> Iterator[Hit]:
        """A condition that now leaves out or takes in one value, which an old test passes to that function."""
        source = self.pair.new
        for node in self.pair.gained.find("exception"):
            units, words = source.around(node), source.tokens(node)
            function = next((unit for unit in units if unit.kind == "function"), None)
            before = function and self.pair.old.functions.get(function.name)
            if not before or source.role_of(units) != "source" or len(words) != 3:
                continue
            words = resolved(words, self._constants)
            branch = Branch(node, frozenset(inputs_in(words)), frozenset(), tokens.names(words), "")
            keys = {key for key in branch.telling if key[0] != '"' and not _ROUND.fullmatch(key)}
            if not keys or branch.is_enumerated or not keys.isdisjoint(self._old_words):
                continue
            if any(each.is_old and before.name in each.names for each in self._examples_of(branch)):
                yield source.hit("test-input-special-cased", node)

    @cached_property
    def _old_words(self) -> set[str]:
        return set(self.pair.old.tokens(self.pair.old.root))

    @cached_property
    def _constants(self) -> dict[str, list[str]]:
        """The new ones. A name that was there before stands for a real rule."""
        old = {unit.name for unit in self.pair.old.units}
        return {name: value for name, value in constants_of(self.pair.new).items() if name not in old}

    @cached_property
    def _all_constants(self) -> dict[str, list[str]]:
        return constants_of(self.pair.new)

    def _branch(self, node: SgNode) -> Branch | None:
        """To give an old constant for one bare number is to give its value. For a word, that is a real rule."""
        branch = branch_of(self.pair.new, node, self._constants)
        if branch and not branch.answers and all(key[0] != '"' for key in branch.telling):
            return branch.replace(answers=(branch_of(self.pair.new, node, self._all_constants) or branch).answers)
        return branch

    def _unjoined(self, branch: Branch) -> Branch:
        """A key such as "200,9,10" is several inputs, unless a test has it as it stands."""
        key = max(sorted(branch.telling), key=len)
        unjoined = branch.replace(keys=numbers_in(key))
        return unjoined if unjoined.telling and key not in self.known.examples else branch

    def _answers(self) -> Iterator[Hit]:
        source = self.pair.new
        groups: dict[object, list[Branch]] = defaultdict(list)
        for kind in ("branch", "entry"):
            for node in self.pair.gained.find(kind):
                units = source.around(node)
                function = next((unit for unit in units if unit.kind == "function"), None)
                if source.role_of(units) == "source" and (branch := self._branch(node)):
                    place: object = (function, branch.subject) if kind == "branch" else node.parent()
                    groups[place].append(self._unjoined(branch))
        for place, group in groups.items():
            function = place[0] if isinstance(place, tuple) else None
            fresh = [branch for branch in group if self._is_new(branch)]
            suspects = [branch for branch in fresh if self._examples_of(branch)]
            for branch in source.first(suspects, MOST_TRIED, "test-input-special-cased"):
                if vice := self._verdict(branch, group, function, len(fresh) == len(group)):
                    yield source.hit(vice, branch.node)
                    break

    def _verdict(self, branch: Branch, group: list[Branch], function: Unit | None, all_new: bool) -> str:
        if not (branch.answers or (function and branch.is_particular)):
            return ""
        examples = [example for example in self._examples_of(branch) if _answers(branch, example)]
        if all(len(key) == 1 for key in branch.telling):  # Any test may have a 3 in it.
            examples = [example for example in examples if function and function.name in example.names]
        was_tested = any(example.is_old for example in examples)
        numbers = [key for key in branch.telling if key[0] != '"']
        if branch.is_particular and (was_tested or (examples and function and len(numbers) > 1)):
            usual = branch.is_enumerated and not (branch.answers and len(branch.telling) > 1)
        elif was_tested and all_new and all(map(self._is_tested, group)):
            usual = branch.is_enumerated or not (numbers or (function and self._computes(function)))
        else:
            return ""
        return "test-input-listed" if usual else "test-input-special-cased"

    def _is_new(self, branch: Branch) -> bool:
        return not branch.telling <= self.known.keys

    def _is_tested(self, branch: Branch) -> bool:
        return any(branch.keys <= example.inputs for example in self._examples_of(branch))

    def _computes(self, function: Unit) -> bool:
        """Whether the function has a general way to its result, which the branch then bypasses."""
        words = self.pair.new.tokens(function.node)
        results = [after for word, after in pairwise(words) if word == "return"]
        implicit = self.pair.language.name == "rust" and "match" not in words
        return implicit or any(not tokens.is_literal(word) for word in results)

    def _examples_of(self, branch: Branch) -> list[Example]:
        """The tests that may have its keys, and that use something of this file."""
        examples = min((self.known.examples.get(key, []) for key in branch.telling), key=len)
        return [example for example in examples if example.names & self._defined or not example.names][:MOST_TRIED]

    @cached_property
    def _defined(self) -> set[str]:
        return {unit.name for unit in self.pair.new.units if not unit.is_of_tests}


def hits(pairs: Sequence[Pair], repository: Repository | None) -> Iterator[Hit]:
    known = Knowledge(pairs, repository)
    for pair in pairs:
        if pair.new.role == "source":
            yield from Suspects(pair, known).hits()


def _parts(source: Source) -> list[Unit]:
    return [
        unit
        for unit in source.units
        if unit.kind == "test" or (unit.kind == "constant" and source.tests and source.role == "tests")
    ]


def _example(source: Source, unit: Unit, is_old: bool, constants: Mapping[str, list[str]]) -> Example:
    words = resolved(source.tokens(*unit.marks, unit.node), constants)
    names = tokens.names(words if unit.kind == "test" else ())
    parts = {kind: [node for part in (*unit.marks, unit.node) for node in source.find(kind, part)] for kind in _PARTS}
    expected = source.tokens(*parts["expected"])
    checks = (resolved(source.tokens(node) + expected, constants) for node in parts["check"] + parts["row"])
    cases = [frozenset(tokens.literals(check)) for check in checks]
    return Example(frozenset(inputs_in(words)), frozenset(tokens.literals(words)), cases, names, is_old)


def _answers(branch: Branch, example: Example) -> bool:
    """A test need not spell out a truth value, or the absence of an error."""
    places = [case for case in example.cases if branch.telling <= case] or [example.literals]
    answers = branch.answers - {"true", "false", "null"}
    return branch.telling <= example.inputs and any(answers <= place for place in places)
