"""What one test does: what it checks, how firmly, and whether it is let run."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from ast_grep_py import SgNode

from nosayso.diff import files, tokens
from nosayso.diff.source import Source, Unit
from nosayso.kernel.lean import Record

EXACT = 5
Skips = dict[Unit | None, list[SgNode]]


class Check(Record):
    """An assertion, or one row of a table of cases."""

    node: SgNode
    words: tuple[str, ...]
    scale: str = ""
    """The list of `[strengths]` in `packs/syntax/files.toml` that rates it. A row has none, and is exact."""

    @property
    def strength(self) -> int:
        code, scale = tokens.code(self.words), files.pack()["strengths"].get(self.scale, ())
        return next((strength for strength, regex in scale if re.search(regex, code)), EXACT)


class Case:
    """A test, or a function or a table that tests share."""

    def __init__(self, source: Source, unit: Unit, skips: Skips) -> None:
        self.source, self.unit, self.language = source, unit, source.language
        self.skips = [node for holder in (*unit.lineage(), None) for node in skips.get(holder, ())]

    @cached_property
    def words(self) -> list[str]:
        """Its marks and its body, without its own name."""
        words = self.source.tokens(*self.unit.marks, self.unit.node)
        own = self.source.tokens(named) if (named := self._part("NAME", "name")) else []
        at = next((at for at in range(len(words)) if words[at : at + len(own)] == own), len(words))
        return words[:at] + words[at + len(own) :]

    @cached_property
    def code(self) -> str:
        return tokens.code(self.words)

    @cached_property
    def checks(self) -> list[Check]:
        """Those that can be reached, and can fail."""
        found = self.find("check")
        kinds = ("unreachable-check", "always-true", "self-comparison") if found else ()
        idle = {node for kind in kinds for node in self.source.search(kind, self.unit.node, self.unit.text)}
        return [self._check(node) for node in found if node not in idle]

    @cached_property
    def rows(self) -> list[Check]:
        return [Check(node, tuple(self.source.tokens(node))) for node in self.find("row")]

    @cached_property
    def helpers(self) -> set[str]:
        """The functions that it calls to do its checking for it, going by their names or by their bodies."""
        inside = {name for node in self.find("check") for name in tokens.called(self.source.tokens(node))}
        called = tokens.called(self.words) - inside
        named = {name for name in called if is_helper(name)}
        own = [self.source.functions[name] for name in called - named if name in self.source.functions]
        handed = {node.text().partition("(")[0] for node in self.find("delegation")}
        return named | handed | {unit.name for unit in own if self.source.find("check", unit.node)}

    @property
    def is_never_run(self) -> bool:
        return any(not self.language.fits(node, "sometimes") for node in self.skips)

    def find(self, name: str) -> list[SgNode]:
        return [node for part in (*self.unit.marks, self.unit.node) for node in self.source.find(name, part)]

    def numbers(self, kind: str) -> list[float]:
        """The tolerances or the waits that it allows, by the regexes of that name."""
        found = (match for regex in files.pack()["tests"][kind] for match in re.finditer(regex, self.code))
        return [float(match["size"]) if "size" in match.groupdict() else 0.1 ** int(match["places"]) for match in found]

    def _part(self, capture: str, field: str) -> SgNode | None:
        return self.unit.node.get_match(capture) or self.unit.node.field(field)

    def _check(self, node: SgNode) -> Check:
        fails = node.get_match("FAILS")
        words = self.source.tokens(fails or node.get_match("HOLDS") or node)
        return Check(node, tuple(words), "fails" if fails else "holds")


def is_helper(name: str) -> bool:
    return bool(re.search(files.pack()["tests"]["helper"], name))


def skips_of(source: Source) -> Skips:
    """Each skip, under the test or the group that it holds for. None stands for the whole file."""
    skips: Skips = defaultdict(list)
    for node in (
        source.find("skip") if source.tests and re.search(files.pack()["tests"]["skipping"], source.text) else ()
    ):
        holders = source.around(node)
        while holders and (holders[0].kind == "constant" or source.language.says("setup", holders[0].name)):
            del holders[0]
        skips[holders[0] if holders else None].append(node)
    return skips
