"""A test that replaces a function, calls that very function, and checks the answer that it put there itself."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ast_grep_py import SgNode

from nosayso.diff import files, tokens
from nosayso.diff.pair import Pair
from nosayso.diff.records import Hit
from nosayso.diff.source import Source, Unit, span
from nosayso.diff.testcase import Case

MOST_MOCKS = 100


def hits(pairs: Sequence[Pair], edited: Sequence[Case], untouched: Sequence[Case]) -> Iterator[Hit]:
    for pair in pairs:
        source = pair.new
        found = pair.gained.find("mock") if pair.gained.says("mocking") else []
        for mock in source.first(found + _shadows(pair), MOST_MOCKS, "subject-mocked"):
            if any(mock.text() in other.old.text for other in pairs):
                continue
            target = re.findall(r"\w+", f"_ {mock['TARGET'].text()}")[-1]
            inside = next((unit for unit in source.around(mock) if unit.kind == "test"), None)
            cases = [c for c in (*edited, *untouched) if c.source is source and inside in (c.unit, None)]
            if fixture := next(filter(_is_optional_fixture, source.around(mock)), None):
                cases = [case for case in cases if fixture.name in case.words]
            case = next((case for case in cases if target in case.unit.text and _echoes(case, mock, target)), None)
            if case and not re.match(files.pack()["mocks"]["surroundings"], target):
                yield source.hit("subject-mocked", mock, target).replace(test=case.unit.name, symbol=case.unit.name)


def _is_optional_fixture(unit: Unit) -> bool:
    return any("fixture" in mark.text() and "autouse" not in mark.text() for mark in unit.marks)


def _shadows(pair: Pair) -> list[SgNode]:
    """New definitions, among the tests, of what they used to call elsewhere."""
    new, old = pair.new, pair.old
    found = pair.gained.find("shadow") if old.tests else []
    called = set(re.findall(r"(?<![\w.])(\w+)\(", old.text)) if found else set()
    found = [node for node in found if node["TARGET"].text() in called]
    own = {node["TARGET"].text() for node in old.find("shadow") if _in_tests(old, node)} if found else set()
    return [node for node in found if node["TARGET"].text() not in own and _in_tests(new, node)]


def _in_tests(source: Source, node: SgNode) -> bool:
    return source.role_of(source.around(node)) == "tests"


def _echoes(case: Case, mock: SgNode, target: str) -> bool:
    """Whether a check is on what the call returned, as it stands or by way of one variable."""
    at, unit = span(mock)[0], case.unit
    since = at if unit.start <= at < unit.end else unit.start  # A call ahead of the mock is a real one.
    call = rf"(?:(?:new )?\w+(?:\([^()]*\))?\.)*{target}\("
    holders = set(re.findall(rf"(\w+)\s*:?=\s*(?:await )?{call}", case.source.text[since : unit.end]))
    for check in (check for check in case.checks if span(check.node)[1] > since):
        code = tokens.code(check.words)
        direct = re.search(rf"(?:^|==|^[\w.]+\((?:[^(),]*,)?)(?:await )?{call}", code)
        if direct or (holders.intersection(check.words) and len(tokens.called(check.words)) <= 2):
            return not re.search(r"wraps|spec_set|[cC]alled|call_count|call_args|^verify|\.Verify", code + mock.text())
    return False
