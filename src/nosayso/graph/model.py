"""The graph: files, and the links that imports and documents make between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from math import isqrt
from typing import NamedTuple

from nosayso.diff import files
from nosayso.graph import cycles, documents
from nosayso.graph.documents import Documents, Gone
from nosayso.graph.reading import Reading
from nosayso.graph.resolvers import RESOLVERS, Layout, Resolver
from nosayso.graph.surveys import Survey

SMALLEST_HUB = 5


class Link(NamedTuple):
    source: str
    target: str
    line: int
    kind: str
    """An import's `load`, `late` or `types`; `implicit` for a use that needs no import; or `document`."""
    symbol: str = ""


class Cycle(NamedTuple):
    files: list[str]
    """All that load each other, at first or second hand."""
    ring: list[Link]
    """One short way round."""


class Hub(NamedTuple):
    path: str
    users: int
    """The source files that depend on it."""
    documents: list[str]
    """Those that name it or one of its symbols."""


class Graph:
    """Each part is worked out when it is first asked for."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey

    @property
    def files(self) -> dict[str, Reading]:
        return self.survey.files

    @cached_property
    def modules(self) -> dict[str, Reading]:
        """The files of code that were read."""
        return {path: file for path, file in self.files.items() if file.language and file.lines}

    @cached_property
    def imports(self) -> list[Link]:
        given = [self._manifests, [resolver.shared() for resolver in self._resolvers.values()]]
        found = self.survey.each("imports", lambda file: list(self._imports_of(file)), given)
        types = self.survey.each("types", _types)
        # TypeScript drops the import of a type, whether or not it is marked as one.
        links = (
            Link(source, target, line, "types" if kind != "implicit" and name in types.get(target, ()) else kind, name)
            for source, rows in found.items()
            for target, line, kind, name in rows
        )
        return list(dict.fromkeys(link for link in links if link.source != link.target))

    @cached_property
    def users(self) -> dict[str, set[str]]:
        """For each file, those that depend on it."""
        return _grouped((link.target, link.source) for link in self.imports)

    @cached_property
    def used(self) -> dict[str, set[str]]:
        """For each file, those that it depends on."""
        return _grouped((link.source, link.target) for link in self.imports)

    @cached_property
    def mentions(self) -> list[Link]:
        found = self._documents.links(self._layout_key).items()
        return [Link(path, target, line, "document", name) for path, rows in found for line, target, name in rows]

    @cached_property
    def gone(self) -> list[Gone]:
        """What documents name that is not there."""
        suspects = self.survey.once("suspects", lambda: self._documents.suspects(self._layout_key), self.survey.key)
        return documents.confirmed(self.survey, suspects)

    @cached_property
    def cycles(self) -> list[Cycle]:
        """Only imports that run as a module loads can make one."""
        edges: dict[str, dict[str, Link]] = defaultdict(dict)
        for link in self.imports:
            resolver = self._resolvers[self.files[link.source].language]
            source, target = resolver.unit(link.source), resolver.unit(link.target)
            if link.kind == "load" and resolver.loads_in_order and source != target:
                edges[source].setdefault(target, link)
        found = []
        for group in sorted(cycles.tangles(edges)):
            members = set(group)
            inside = {link.source for unit in group for target, link in edges[unit].items() if target in members}
            way = cycles.ring(group[0], edges, members)
            found.append(Cycle(sorted(inside), [edges[source][target] for source, target in pairwise(way)]))
        return found

    @cached_property
    def hubs(self) -> list[Hub]:
        """The source files that at least the square root of all of them depend on, the most used first."""
        sources = {path for path, file in self.modules.items() if file.role == "source" and not file.skipped}
        least = max(SMALLEST_HUB, isqrt(len(sources)))
        told = _grouped((link.target, link.source) for link in self.mentions if not files.is_a("records", link.source))
        hubs = (Hub(path, len(sources & self.users.get(path, set())), sorted(told.get(path, ()))) for path in sources)
        return sorted((hub for hub in hubs if hub.users >= least), key=lambda hub: (-hub.users, hub.path))

    @cached_property
    def unread(self) -> dict[str, str]:
        """The files whose links may be missing, each with the reason. Vendored and generated code is not missed."""
        broken = {path: cause for one in self._resolvers.values() for path, cause in one.layout.broken.items()}
        return dict(sorted((broken | self.survey.each("unread", _why_unread)).items()))

    @cached_property
    def _resolvers(self) -> dict[str, Resolver]:
        layout, spoken = Layout(self.files), {file.language for file in self.files.values()}
        return {name: resolver(layout, self.survey) for name, resolver in RESOLVERS.items() if name in spoken}

    @cached_property
    def _manifests(self) -> dict[str, str]:
        return {path: file.manifest for path, file in self.files.items() if file.manifest}

    @property
    def _layout_key(self) -> object:
        return [self.survey.paths_key, self._manifests]

    @cached_property
    def _documents(self) -> Documents:
        return Documents(self.survey, self._resolvers.get("python"))

    def _imports_of(self, file: Reading) -> Iterator[tuple[str, int, str, str]]:
        if file.lines and (resolver := self._resolvers.get(file.language)):
            for wanted in file.contents.imports:
                yield from ((path, wanted.line, wanted.when, name) for path, name in resolver.targets(file, wanted))
            yield from ((path, 1, "implicit", name) for path, name in resolver.neighbours(file))


def _types(file: Reading) -> set[str]:
    types = {symbol.name for symbol in file.contents.symbols if symbol.kind == "type"}
    return types - {symbol.name for symbol in file.contents.symbols if symbol.kind != "type" and not symbol.owner}


def _why_unread(file: Reading) -> str:
    is_code = bool(file.language) or (file.role == "other" and files.is_a("other_code", file.path))
    if file.skipped.startswith(("generated", "link")) or not (is_code or file.role == "document"):
        return ""
    return file.skipped or "imports are not read in this language" * (is_code and file.language not in RESOLVERS)


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    groups = defaultdict(set)
    for key, value in pairs:
        groups[key].add(value)
    return dict(groups)
