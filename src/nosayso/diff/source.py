"""One side of a changed file: its tree, parsed once, and an outline of what it defines."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

from ast_grep_py import SgNode

from nosayso.checks.nearest import is_test
from nosayso.diff import files, tokens
from nosayso.diff.language import Language
from nosayso.diff.records import Hit
from nosayso.kernel.lean import Json

KINDS = ("test", "function", "constant", "group")
_NEXT = re.compile(r"\S")
_IMPORTS = (
    re.compile(r"(?m)^from (?P<module>[\w.]+) import (?P<names>\([^()]*\)|.*)"),
    re.compile(r"""(?m)^(?:import|const) (?P<names>\{[^{}]*\}|\w+) (?:from |= require\()['"](?P<module>\.[^'"\n]*)"""),
)
Item = TypeVar("Item")

LONGEST_FUNCTION = 100_000
"""Characters. A pattern that looks back over the statements before each one takes quadratic time."""


class Unit:
    """A test, a function, a constant, or a group of them such as a class or a `describe`."""

    def __init__(self, kind: str, name: str, node: SgNode, marks: list[SgNode], source: str) -> None:
        """`marks` are the decorators or attributes that stand ahead of the node."""
        self.kind, self.name, self.node, self.marks = kind, name, node, marks
        self.start, self.end = span(node)
        self.start = span(marks[0])[0] if marks else self.start
        self.text = source[self.start : self.end]

    @property
    def line(self) -> int:
        return line_of(self.node)

    def lineage(self) -> Iterator[Unit]:
        unit: Unit | None = self
        while unit:
            yield unit
            unit = unit.parent

    def place_in(self, parent: Unit | None, is_of_tests: bool) -> None:
        self.parent = parent
        self.address: tuple[str, ...] = (self.name, *parent.address) if parent else (self.name,)
        self.is_local: bool = bool(parent and (parent.is_local or parent.kind != "group"))
        self.is_of_tests: bool = is_of_tests or self.kind == "test" or bool(parent and parent.is_of_tests)


class Source:
    def __init__(self, path: str, text: str, language: Language) -> None:
        self.path, self.text, self.language = path, text, language
        self.root = language.parse(readable := language.without_long_comments(text))
        self.role = files.role(path)
        self._others = ("ERROR", *language.pack.get("marks", ()))
        """The kinds of node in the outline that are not units."""
        self._found: dict[tuple[str, SgNode], list[SgNode]] = {}
        self._searches: Counter[str] = Counter()
        self.unsought: set[str] = set() if readable == text else {"complaint-suppressed"}
        """The vices that were not looked for in all of it, because some part is too long."""

    def find(self, name: str, under: SgNode | None = None) -> list[SgNode]:
        """The nodes that the pack's `[nodes]` table calls by this name, outer before inner."""
        known = name in self.language.pack["nodes"]
        return self._find(name, lambda: self.language.nodes(name), under or self.root) if known else []

    def search(self, vice: str, under: SgNode, text: str, key: str = "find", own: Json | None = None) -> list[SgNode]:
        """The nodes that a rule looks for."""
        pattern = self.pattern(vice, text, key, own)
        return self._find(f"{vice} {key}", lambda: self.language.rule(pattern), under) if pattern else []

    def pattern(self, vice: str, text: str, key: str = "find", own: Json | None = None) -> Any:
        """A search takes a while, so there is no pattern unless one of the rule's hints is in `text`."""
        table = (own or {}).get(self.language.name) or self.language.pack["rules"].get(vice, {})
        found = table.get(key) if text and any(hint in text for hint in table.get("hints") or [""]) else None
        if found and self._has_long_function and "follows" in str(found):
            self.unsought.add(vice)
            return None
        return found

    def first(self, items: list[Item], most: int, vice: str) -> list[Item]:
        """As many as a rule has time for."""
        if len(items) > most:
            self.unsought.add(vice)
        return items[:most]

    @cached_property
    def _has_long_function(self) -> bool:
        return len(self.text) > LONGEST_FUNCTION and any(
            len(unit.text) > LONGEST_FUNCTION for unit in self.units if unit.kind in ("function", "test")
        )

    def _find(self, name: str, rule: Callable[[], Any], under: SgNode) -> list[SgNode]:
        """ast-grep compiles a rule at each search, so after a few of them one search of the whole file is cheaper."""
        if (name, under) not in self._found:
            self._searches[name] += 1
            if under != self.root and self._searches[name] > 2 + len(self.text) // 10_000:
                found, ends = self._find(name, rule, self.root), span(under)
                first, last = (bisect_left(found, at, key=lambda node: span(node)[0]) for at in ends)
                return [node for node in found[first:last] if span(node)[1] <= ends[1]]
            self._found[name, under] = under.find_all({"rule": rule()})
        return self._found[name, under]

    def sort(self, rules: Mapping[str, Any]) -> dict[str, list[SgNode]]:
        """One walk for many rules. A node goes to the first that it fits."""
        tags = {f"TAG{number}": name for number, name in enumerate(rules)}
        config: Any = {"rule": {"any": [{"all": [rules[name], {"pattern": f"${tag}"}]} for tag, name in tags.items()]}}
        found: dict[str, list[SgNode]] = {name: [] for name in rules}
        for node in self.root.find_all(config) if rules else ():
            found[tags[next(filter(node.get_match, tags))]].append(node)
        return found

    def tokens(self, *nodes: SgNode) -> list[str]:
        opaque: Any = {"rule": self.language.nodes("opaque")}
        return [token for node in nodes for token in tokens.of(node, node.find_all(opaque))]

    @cached_property
    def errors(self) -> set[str]:
        return {"".join(node.text().split()) for node in self._outline if node.kind() == "ERROR"}

    @cached_property
    def fault(self) -> SgNode | None:
        """Where the parser first stumbled. It puts in what it misses as a node without text."""
        stumbles = [node for node in self._outline if node.kind() == "ERROR"] or self.root.find_all(regex="^$")
        return next((node for node in stumbles if node.kind() not in files.pack()["may_be_empty"]), None)

    @cached_property
    def _outline(self) -> list[SgNode]:
        """One walk finds it all, since a walk costs a fifth as much as the parsing."""
        named = [kind for kind in KINDS if kind in self.language.pack["nodes"] and (kind != "test" or self._has_tests)]
        rules = [{"all": [self.language.nodes(kind), {"pattern": f"${kind.upper()}"}]} for kind in named]
        config: Any = {"rule": {"any": [*({"kind": kind} for kind in self._others), *rules]}}
        return self.root.find_all(config)

    @cached_property
    def units(self) -> list[Unit]:
        """Outer before inner."""
        units = [self._unit(node) for node in self._outline if node.kind() not in self._others]
        outer: list[Unit] = []
        for unit in units:
            while outer and outer[-1].end < unit.end:
                outer.pop()
            unit.place_in(outer[-1] if outer else None, self.role == "tests" or self.is_test_only(unit))
            outer.append(unit)
        return units

    @cached_property
    def tests(self) -> list[Unit]:
        tests = [unit for unit in self.units if unit.kind == "test"]
        return list({test.address: test for test in tests}.values()) if self.language.pack.get("shadows") else tests

    @cached_property
    def functions(self) -> dict[str, Unit]:
        return {unit.name: unit for unit in self.units if unit.kind in ("function", "test")}

    @cached_property
    def borrowed(self) -> set[str]:
        """The names that it imports from other files of tests."""
        names: set[str] = set()
        folder, suffix = posixpath.dirname(self.path), posixpath.splitext(self.path)[1]
        for found in (found for form in _IMPORTS for found in form.finditer(self.text)):
            module = found["module"]
            if suffix == ".py":
                dots = len(module) - len(module.lstrip("."))
                module = "./" * bool(dots) + "../" * (dots - 1) + module[dots:].replace(".", "/")
            path = posixpath.normpath(posixpath.join(folder * module.startswith("."), module))
            if files.role(path.removesuffix(suffix) + suffix) == "tests":
                names.update(re.findall(r"\w+", found["names"]))
        return names

    @cached_property
    def _starts(self) -> list[int]:
        return [unit.start for unit in self.units]

    def around(self, node: SgNode) -> list[Unit]:
        """The units that hold a node, from the innermost."""
        return self.at(*span(node))

    def at(self, start: int, end: int) -> list[Unit]:
        at = bisect_right(self._starts, start)
        return [unit for unit in self.units[at - 1].lineage() if unit.end >= end] if at else []

    @cached_property
    def roles(self) -> set[str]:
        return {self.role, "tests"} if self.language.says("has-tests", self.text) else {self.role}

    def role_of(self, units: list[Unit]) -> str:
        return "tests" if units and units[0].is_of_tests else self.role

    def is_test_only(self, unit: Unit) -> bool:
        return bool(unit.marks) and any(self.language.says("test-only", mark.text()) for mark in unit.marks)

    def hit(self, vice: str, node: SgNode, text: str = "") -> Hit:
        """A pattern may capture as `$AT` the part that is at fault."""
        node = node.get_match("AT") or node
        units = self.around(node)
        test = next((unit.name for unit in units if unit.kind == "test"), "")
        symbol = next((unit.name for unit in units if unit.kind == "function"), test)
        return Hit(vice, self.path, line_of(node), text or node.text(), self.role_of(units), test, symbol)

    @cached_property
    def _has_tests(self) -> bool:
        match self.language.pack["tests"]:
            case "named":
                return is_test(self.path)
            case "placed":
                return self.role == "tests"
        return "tests" in self.roles

    @cached_property
    def _marks(self) -> dict[int, SgNode]:
        """By the place of what follows each. To find a node's neighbour, the parser would pass all its siblings."""
        marks = (node for node in self._outline if node.kind() in self._others[1:])
        return {found.start(): node for node in marks if (found := _NEXT.search(self.text, span(node)[1]))}

    def _unit(self, node: SgNode) -> Unit:
        kind = next(kind for kind in KINDS if node.get_match(kind.upper()))
        marks: list[SgNode] = []
        earlier = self._marks.get(span(node)[0])
        while earlier:
            marks += [earlier] * ("comment" not in earlier.kind())
            earlier = self._marks.get(span(earlier)[0])
        marks.reverse()
        if kind == "function" and any(self.language.says("test-mark", mark.text()) for mark in marks):
            kind = "test"
        name = _text(node.get_match("NAME") or node.field("name"))
        if name[:1] in "\"'`":
            name = re.sub(r"\\(\W)", r"\1", name[1:-1])
        return Unit(kind, name, node, marks, self.text)


def span(node: SgNode) -> tuple[int, int]:
    where = node.range()
    return where.start.index, where.end.index


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def _text(node: SgNode | None) -> str:
    return node.text() if node else ""
