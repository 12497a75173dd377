"""One side of a changed file: its tree, parsed once, and an outline of what it defines."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ast_grep_py import SgNode, SgRoot

from nosayso.diff import files, tokens
from nosayso.diff.language import Language
from nosayso.diff.records import Hit
from nosayso.kernel.check.nearest import is_test
from nosayso.kernel.lean import Json


@dataclass(eq=False)
class Unit:
    """A test, a function, a constant, or a group of them such as a class or a `describe`."""

    kind: str
    name: str
    node: SgNode
    marks: list[SgNode]
    """The decorators or attributes that stand ahead of the node."""
    start: int
    end: int
    text: str
    parent: Unit | None = None

    @property
    def line(self) -> int:
        return line_of(self.node)

    def lineage(self) -> Iterator[Unit]:
        unit: Unit | None = self
        while unit:
            yield unit
            unit = unit.parent

    @cached_property
    def address(self) -> tuple[str, ...]:
        return tuple(unit.name for unit in self.lineage())

    @property
    def is_local(self) -> bool:
        return any(unit.kind != "group" for unit in self.lineage() if unit is not self)


class Source:
    def __init__(self, path: str, text: str, language: Language) -> None:
        self.path, self.text, self.language = path, text, language
        self.root = SgRoot(text, language.grammar).root()
        self.role = files.role(path)

    def find(self, name: str, under: SgNode | None = None) -> list[SgNode]:
        return self.language.find(under or self.root, name) if self.text else []

    def search(self, vice: str, under: SgNode, text: str, key: str = "find", own: Json | None = None) -> list[SgNode]:
        """The nodes that a rule looks for. A search takes a while, so one of the rule's hints must be in `text`."""
        table = (own or {}).get(self.language.name) or self.language.pack["rules"].get(vice, {})
        if key in table and text and any(hint in text for hint in table.get("hints") or [""]):
            return under.find_all({"rule": self.language.rule(table[key])})
        return []

    def tokens(self, *nodes: SgNode) -> list[str]:
        return [token for node in nodes for token in tokens.of(node, self.language)]

    @cached_property
    def errors(self) -> set[str]:
        return {"".join(node.text().split()) for node in self.root.find_all(kind="ERROR")}

    @cached_property
    def units(self) -> list[Unit]:
        """Outer before inner."""
        kinds = ["group", "constant", "function", *["test"] * self._may_hold_tests()]
        found = {node: (kind, node) for kind in kinds for node in self.find(kind)}
        units = sorted((self._unit(*pair) for pair in found.values()), key=lambda unit: (unit.start, -unit.end))
        last: Unit | None = None
        for unit in units:
            unit.parent = next((outer for outer in last.lineage() if outer.end >= unit.end), None) if last else None
            last = unit
        return units

    @cached_property
    def tests(self) -> list[Unit]:
        tests = [unit for unit in self.units if unit.kind == "test"]
        return list({test.address: test for test in tests}.values()) if self.language.pack.get("shadows") else tests

    @cached_property
    def _starts(self) -> list[int]:
        return [unit.start for unit in self.units]

    def around(self, node: SgNode) -> list[Unit]:
        """The units that hold a node, from the innermost."""
        start, end = span(node)
        at = bisect_right(self._starts, start)
        return [unit for unit in self.units[at - 1].lineage() if unit.end >= end] if at else []

    @cached_property
    def roles(self) -> set[str]:
        return {self.role, "tests"} if self.language.says("has-tests", self.text) else {self.role}

    def role_of(self, units: list[Unit]) -> str:
        inline = self.role != "tests" and any(unit.kind == "test" or self.is_test_only(unit) for unit in units)
        return "tests" if inline else self.role

    def is_test_only(self, unit: Unit) -> bool:
        return any(self.language.says("test-only", mark.text()) for mark in unit.marks)

    def hit(self, vice: str, node: SgNode, text: str = "") -> Hit:
        units = self.around(node)
        test = next((unit.name for unit in units if unit.kind == "test"), "")
        symbol = next((unit.name for unit in units if unit.kind == "function"), test)
        return Hit(vice, self.path, line_of(node), text or node.text(), self.role_of(units), test, symbol)

    def _may_hold_tests(self) -> bool:
        match self.language.pack["tests"]:
            case "named":
                return is_test(self.path)
            case "placed":
                return self.role == "tests"
        return "tests" in self.roles

    def _unit(self, kind: str, node: SgNode) -> Unit:
        marks: list[SgNode] = []
        earlier = node.prev()
        while earlier and earlier.kind() in self.language.pack.get("marks", ()):
            marks.insert(0, earlier)
            earlier = earlier.prev()
        while marks and "comment" in marks[0].kind():
            del marks[0]
        start, end = span(marks[0] if marks else node)[0], span(node)[1]
        named = node.get_match("NAME") or node.field("name")
        name = re.sub(r"""(?s)^(["'`])(.*)\1$""", lambda quoted: re.sub(r"\\(\W)", r"\1", quoted[2]), _text(named))
        return Unit(kind, name, node, marks, start, end, self.text[start:end])


class Side:
    """A source, set against the other side of its change."""

    def __init__(self, source: Source, other: Source) -> None:
        self.source, self.other = source, other

    @cached_property
    def unchanged(self) -> set[Unit]:
        """The units, other than groups, that the other side has in the same place and word for word."""
        there = {(unit.address, unit.kind, unit.text) for unit in self.other.units if unit.kind != "group"}
        return {unit for unit in self.source.units if (unit.address, unit.kind, unit.text) in there}

    @cached_property
    def changed_text(self) -> str:
        pieces, at = [], 0
        for unit in self.source.units:
            if unit in self.unchanged and unit.start >= at:
                pieces.append(self.source.text[at : unit.start])
                at = unit.end
        return "".join([*pieces, self.source.text[at:]])

    def changed(self, nodes: list[SgNode]) -> list[SgNode]:
        return [node for node in nodes if self.unchanged.isdisjoint(self.source.around(node))]


class Pair:
    def __init__(self, path: str, before: str, after: str, language: Language) -> None:
        self.path, self.language = path, language
        self.old, self.new = Source(path, before, language), Source(path, after, language)
        self.lost, self.gained = Side(self.old, self.new), Side(self.new, self.old)

    @property
    def parses(self) -> bool:
        """A grammar lags behind its language, so what it stumbles over on both sides alike does not count."""
        return self.old.errors == self.new.errors


def span(node: SgNode) -> tuple[int, int]:
    where = node.range()
    return where.start.index, where.end.index


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def _text(node: SgNode | None) -> str:
    return node.text() if node else ""
