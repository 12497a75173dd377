"""Reads a whole file, with no earlier version to set it against."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from nosayso.diff import contents, files, mocks, patterns
from nosayso.diff.comparison import cases_of, checks_nothing
from nosayso.diff.pair import Pair
from nosayso.diff.reading import facts_of, shown
from nosayso.diff.records import Hit
from nosayso.diff.source import Source
from nosayso.kernel.rule import Fact, Rule

LONG_FUNCTION = 20_000
"""Characters."""


def hits(path: str, text: str, pair: Pair | None, rules: Sequence[Rule]) -> list[Hit]:
    """`pair` is the file as if it were new, if it is code that parses. The hits are fit to be stored: no secret."""
    found = list(contents.hits({path: ("", text)}, [path] if pair else []))
    if pair:
        found += [*_patterns(pair.new, rules), *_tests(pair)]
    return [hit.replace(text=shown(hit.text)) for hit in found]


def facts(found: Iterable[Hit], rules: Sequence[Rule], functions: Counter[str]) -> list[Fact]:
    """Two that are alike on one line stay two, since a formatter may give each a line of its own."""
    old = files.pack()["of_old_code"]
    return facts_of(found, {rule.id: rule for rule in rules}, lambda hit: hit.vice in old, functions)


def _patterns(source: Source, rules: Sequence[Rule]) -> Iterator[Hit]:
    rules = [rule for rule in rules if patterns.concerns(rule, source) and _can_hold(rule)]
    for rule in (rule for rule in rules if rule.syntax):
        found = source.search(rule.id, source.root, source.text, own=rule.syntax)
        yield from (source.hit(rule.id, node) for node in found)
    # A node has one vice here, so those that cover others go first.
    names = sorted((rule.id for rule in rules if not rule.syntax), key=lambda name: name not in files.pack()["covers"])
    wanted = {name: source.language.vice(name) for name in names if source.pattern(name, source.text)}
    if any(len(unit.text) > LONG_FUNCTION for unit in source.functions.values()):
        wanted = {name: _hastened(rule, source) for name, rule in wanted.items()}
    for vice, nodes in source.sort(wanted).items():
        yield from (source.hit(vice, node) for node in nodes)


def _hastened(rule: Any, source: Source) -> Any:
    """To look back from each statement takes quadratic time, in vain if nothing comes after what is looked for."""
    if isinstance(rule, list):
        return [_hastened(part, source) for part in rule]
    if not isinstance(rule, dict):
        return rule
    rule = {key: _hastened(part, source) for key, part in rule.items()}
    sought = dict(rule.get("follows", {}))
    if sought.pop("stopBy", "") != "end":
        return rule
    followed: Any = {"rule": {"all": [sought], "pattern": "$_", "precedes": {"pattern": "$_", "stopBy": "end"}}}
    return rule if source.root.find(followed) else rule | {"follows": sought}


def _can_hold(rule: Rule) -> bool:
    of_old_code = any(field == "existed" and True in wanted for field, _, wanted in rule.when)
    return not of_old_code or rule.id in files.pack()["of_old_code"]


def _tests(pair: Pair) -> Iterator[Hit]:
    source, cases = pair.new, cases_of(pair.new)
    for case in cases:
        if case.skips:
            vice = "test-skipped" if case.is_never_run else "test-skipped-sometimes"
            yield source.hit(vice, case.unit.node, case.unit.name)
        elif not re.search(files.pack()["tests"]["plainly_checks"], case.unit.text) and checks_nothing(case):
            yield source.hit("test-checks-nothing", case.unit.node, case.unit.name)
    if cases and source.language.says("mocking", source.text):
        yield from mocks.hits([pair], cases, [])
