"""The two sides of a changed file, and where they differ."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from functools import cached_property

from ast_grep_py import SgNode

from nosayso.diff.language import Language
from nosayso.diff.source import Source, Unit, span

MOST_REGIONS = 12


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
    def regions(self) -> list[tuple[SgNode, str]]:
        """A few subtrees, with their text, that hold all that changed. A search of these spares one of the file."""
        if not self.other.text:
            return [(self.source.root, self.source.text)]
        source, changes = self.source, self._changes()
        kept = [(unit.start, unit.end) for unit in source.units if unit in self.unchanged]
        regions, waiting = [], [source.root]
        for node in waiting:
            start, end = span(node)
            if bisect_left(changes, start) == bisect_left(changes, end):
                continue
            at = bisect_left(kept, (start, 0))
            if at < len(kept) and kept[at][1] <= end and all(unit.kind == "group" for unit in source.at(start, end)):
                waiting += node.named_children()
            else:
                regions.append((node, source.text[start:end]))
        return regions if len(regions) <= MOST_REGIONS else [(source.root, "\n".join(text for _, text in regions))]

    def _changes(self) -> list[int]:
        """Places in the text: the start of each changed unit and of its marks, and both ends of each new line."""
        source = self.source
        units = [unit for unit in source.units if unit.kind != "group" and unit not in self.unchanged]
        places = [span(node)[0] for unit in units for node in (*unit.marks, unit.node)]
        lines, at = source.text.split("\n"), 0
        new = Counter(lines) - Counter(self.other.text.split("\n"))
        for line in lines:
            if (
                line in new
                and line.strip(" \t{}();,")
                and self.unchanged.isdisjoint(source.at(at + len(line) - 1, at + len(line)))
            ):
                places += [at + len(line) - len(line.lstrip()), at + len(line.rstrip()) - 1]
            at += len(line) + 1
        return sorted(places)

    def find(self, name: str) -> list[SgNode]:
        return self.changed([node for region, _ in self.regions for node in self.source.find(name, region)])

    def says(self, key: str) -> bool:
        return any(self.source.language.says(key, text) for _, text in self.regions)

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
