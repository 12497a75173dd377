from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from posixpath import dirname

from nosayso.diff.outline import Import
from nosayso.graph.reading import Reading
from nosayso.graph.resolvers.layout import Layout, Resolver, Target, dig, join, texts
from nosayso.graph.surveys import Survey

Module = tuple[str, ...]
"""The root file of a crate, and the names that lead from there."""


class Rust(Resolver):
    """The `mod` declarations make a tree of each crate, and a path is followed down that."""

    loads_in_order = False

    def __init__(self, layout: Layout, survey: Survey) -> None:
        super().__init__(layout, survey)
        self._crates: dict[str, str] = {}
        for path, content in layout.manifests(r"Cargo\.toml").items():
            roots = (join(dirname(path), root) for root in (*texts(dig(content, "lib", "path")), "src/lib.rs"))
            if root := layout.first(roots):
                names = texts([dig(content, "lib", "name"), dig(content, "package", "name")])
                self._crates |= {name.replace("-", "_"): root for name in names[:1]}
        self._children = survey.each("rust-modules", self._children_of, survey.paths_key)
        declared = {child for children in self._children.values() for _, child in children}
        roots = (path for path, file in layout.files.items() if file.language == "rust" and path not in declared)
        self._files: dict[Module, str] = {}
        self._modules: dict[str, Module] = {}
        waiting: list[tuple[Module, str]] = [((path,), path) for path in roots]
        for module, path in waiting:
            self._files[module] = path
            if self._modules.setdefault(path, module) is module:
                waiting += [((*module, *names), child) for names, child in self._children.get(path, ())]

    def targets(self, file: Reading, wanted: Import) -> Iterable[Target]:
        if wanted.name:
            return [(child, "")] if (child := self._declared(file, wanted)) else []
        here = (*self._modules.get(file.path, (file.path,)), *wanted.scope)
        return [target for path in _paths(wanted.module) for target in self._follow(here, path)]

    def shared(self) -> object:
        return [self._children, self._crates, list(self._files.items())]

    def _children_of(self, file: Reading) -> list[tuple[Module, str]]:
        """The file of each `mod`, after the names that lead to it."""
        named = (wanted for wanted in file.contents.imports if wanted.name) if file.language == "rust" else ()
        return [((*wanted.scope, wanted.name), child) for wanted in named if (child := self._declared(file, wanted))]

    def _declared(self, file: Reading, wanted: Import) -> str:
        """The file of a `mod`. The root of a crate and a `mod.rs` have their children beside them."""
        if wanted.module:
            return self.layout.first([join(dirname(file.path), *wanted.scope, wanted.module)])
        stems = (join(folder, *wanted.scope, wanted.name) for folder in (file.path[:-3], dirname(file.path)))
        return self.layout.first(f"{stem}{end}" for stem in stems for end in (".rs", "/mod.rs"))

    def _follow(self, here: Module, path: list[str]) -> Iterator[Target]:
        if path[0] in ("self", "super") or (*here, path[0]) in self._files:
            whole = [*here, *path]
        elif path[0] == "crate" or path[0] in self._crates:
            whole = [self._crates.get(path[0], here[0]), *path[1:]]
        else:
            return
        parts: list[str] = []
        for part in whole:
            parts = parts[:-1] if part == "super" else parts if part == "self" else [*parts, part]
        for end in range(len(parts), 0, -1):
            if found := self._files.get(tuple(parts[:end])):
                yield found, "".join(parts[end : end + 1])
                return


def _paths(tree: str) -> Iterator[list[str]]:
    """`a::{b, c::d as e}` is `a::b` and `a::c::d`."""
    starts: list[list[str]] = [[]]
    path: list[str] = []
    for token in [*re.findall(r"\w+|[{},*]", re.sub(r"\bas \w+|\br#", "", tree)), ","]:
        if token == "{":
            starts, path = [*starts, [*starts[-1], *path]], []
        elif token in ",}":
            if path:
                yield [*starts[-1], *path]
            starts, path = starts[: max(len(starts) - (token == "}"), 1)], []
        else:
            path.append(token)
