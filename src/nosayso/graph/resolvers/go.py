from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import dirname

from nosayso.diff.outline import Import
from nosayso.graph.reading import Reading
from nosayso.graph.resolvers.layout import Layout, Resolver, Target, folders_above, join
from nosayso.graph.surveys import Survey

MOST_DEFINITIONS = 3
"""A name that more files of a package define, such as `String`, tells nothing."""


class Go(Resolver):
    """A package is a folder. A file depends on those files of it whose names it uses."""

    def __init__(self, layout: Layout, survey: Survey) -> None:
        super().__init__(layout, survey)
        named = {
            path: re.search(r'(?m)^module\s+"?([^\s"]+)', text) for path, text in layout.manifests(r"go\.mod").items()
        }
        self._modules = {found[1]: dirname(path) for path, found in named.items() if found}
        self._defined: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        """By package and name."""
        self._names = survey.each("go-names", _names)
        for path, names in self._names.items():
            package = self._defined[dirname(path)]
            for name in names:
                package[name].add(path)

    def targets(self, file: Reading, wanted: Import) -> Iterable[Target]:
        module = next((start for start in folders_above(f"{wanted.module}/") if start in self._modules), None)
        package = module and join(self._modules[module], wanted.module[len(module) + 1 :])
        if package is None or package not in self._defined:
            return []
        used = [(path, name) for path, name in self._used(file, package) if name[0].isupper()]
        return used or [(min(self._defined[package][""]), "")]

    def neighbours(self, file: Reading) -> Iterable[Target]:
        return self._used(file, dirname(file.path))

    def shared(self) -> object:
        return self._names

    def unit(self, path: str) -> str:
        """Tests may import what imports their package."""
        return path if path.endswith("_test.go") else dirname(path)

    def _used(self, file: Reading, package: str) -> Iterator[Target]:
        defined = self._defined.get(package, {})
        for name in filter(defined.__contains__, file.contents.uses):
            if file.path not in defined[name] and len(defined[name]) <= MOST_DEFINITIONS:
                yield from ((path, name) for path in sorted(defined[name]))


def _names(file: Reading) -> list[str]:
    """Those that a file gives its package. Each gives the empty one."""
    if file.language != "go" or file.path.endswith("_test.go"):
        return []
    return sorted({"", *(symbol.name for symbol in file.contents.symbols if not symbol.local)})
