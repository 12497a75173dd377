"""What a whole file imports, defines and uses."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from ast_grep_py import SgNode

from nosayso.diff.language import Language
from nosayso.diff.lists import between
from nosayso.diff.source import Source, Unit, line_of, span

WORD = re.compile(r"[^\W\d][\w$]*|\$(?!\{)[\w$]*")
_FLAGS = ("typing", "late", "optional", "unbound")
_PARTS = ("private", "decision", "remark", "quoted")


class Import(NamedTuple):
    """One imported name. `from a import b, c` is two."""

    module: str
    """As written."""
    name: str
    """What is taken from the module: empty for all of it or its default, and `*` for each of its names."""
    bound: str
    """The name that it has in this file. Empty if it gets none, as in `export { a } from "b"`."""
    line: int
    when: str
    """`load`, or `late` inside a function, or `types` if only a type checker follows it."""
    optional: bool = False
    """It stands in a `try`."""
    renamed: bool = False
    """It has an `as`. In Python, `from a import b as b` is an export."""
    scope: tuple[str, ...] = ()
    """The inline modules that it stands in, from the outermost."""


class Symbol(NamedTuple):
    name: str
    kind: str
    """`function`, `test`, `constant`, `group` (a class or the like), or `type` for what is gone at run time."""
    line: int
    end: int
    owner: str = ""
    """The group or the function that holds it."""
    private: bool = False
    """By its language's own convention, other files do not use it."""
    local: bool = False
    marked: bool = False
    """It has a decorator or an attribute, which may put it to use."""
    of_tests: bool = False
    complexity: int = 0
    """Of a function or a test: McCabe's measure, which is one, and one more for each branch, loop and handler."""


class Outline(NamedTuple):
    imports: list[Import]
    symbols: list[Symbol]
    uses: dict[str, int]
    """How often each name stands in the code, other than in comments and strings, or to be imported or defined."""
    quoted: set[str]
    """The words in its strings, docstrings aside."""


def of(source: Source) -> Outline:
    rules = _rules(source.language)
    found = defaultdict(list, source.sort(rules))
    imports = [_import(source, node) for node in found["dependency"]]
    symbols = list(_symbols(source, set(found["private"]), found["decision"]))
    remarks, quotes = (list(map(span, found[name])) for name in ("remark", "quoted"))
    # A statement's other words, such as the `a` of `from a import b`, are no use of anything either.
    names = [(node.get_match(part), node) for node in found["dependency"] for part in ("MODULE", "NAME", "ALIAS")]
    naming = [span(name) for name, node in names if name and not node.kind().startswith(("scoped", "use"))]
    uses = Counter(WORD.findall(" ".join(between(source.text, [*remarks, *quotes, *naming]))))
    uses -= Counter(unit.name for unit in source.units if unit.node.field("name") or unit.kind == "constant")
    quoted = set(WORD.findall(" ".join(source.text[start:end] for start, end in _outside(quotes, remarks))))
    return Outline(imports, symbols, dict(uses), quoted)


@cache
def _rules(language: Language) -> dict[str, Any]:
    known = language.pack["nodes"]
    rules = {name: language.nodes(name) for name in ("dependency", *_PARTS) if name in known}
    flags = [{"all": [language.nodes(flag), {"pattern": f"${flag.upper()}"}]} for flag in _FLAGS if flag in known]
    if "dependency" in rules:
        rules["dependency"] = {"all": [rules["dependency"], *({"any": [flag, {"pattern": "$_"}]} for flag in flags)]}
    return rules


def _import(source: Source, node: SgNode) -> Import:
    parts = (node.get_match(part) for part in ("MODULE", "NAME", "ALIAS"))
    module, name, alias = (" ".join(part.text().split()).strip("\"'`") if part else "" for part in parts)
    bound = "" if node.get_match("UNBOUND") else alias or name or module.partition(".")[0]
    when = "types" if node.get_match("TYPING") else "late" if node.get_match("LATE") else "load"
    kinds = source.language.pack.get("scopes")
    scope = (
        tuple(u.name for u in source.around(node)[::-1] if u.node.kind() in kinds and u.node != node) if kinds else ()
    )
    return Import(module, name, bound, line_of(node), when, bool(node.get_match("OPTIONAL")), bool(alias), scope)


def _symbols(source: Source, private: set[SgNode], decisions: list[SgNode]) -> Iterator[Symbol]:
    decided = Counter(next((unit for unit in source.around(node) if _runs(unit)), None) for node in decisions)
    types = source.language.pack.get("types", ())
    for unit in source.units:
        where, earlier = unit.node.range(), unit.node.field("decorator")
        yield Symbol(
            unit.name,
            "type" if unit.node.kind() in types else unit.kind,
            where.start.line + 1,
            where.end.line + 1,
            unit.parent.name if unit.parent else "",
            unit.node in private,
            unit.is_local,
            bool(unit.marks or earlier),
            unit.is_of_tests,
            1 + decided[unit] if _runs(unit) else 0,
        )


def _runs(unit: Unit) -> bool:
    return unit.kind in ("function", "test")


def _outside(spans: list[tuple[int, int]], others: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Both are in order."""
    at = 0
    for start, end in spans:
        while at < len(others) and others[at][1] <= start:
            at += 1
        if at == len(others) or start < others[at][0]:
            yield start, end
