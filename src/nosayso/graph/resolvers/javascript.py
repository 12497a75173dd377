from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import dirname
from typing import Any

from nosayso.diff.outline import Import
from nosayso.graph.reading import Reading
from nosayso.graph.resolvers.layout import Layout, Resolver, Target, dig, folders_above, join, texts
from nosayso.graph.surveys import Survey

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".json", ".vue")
_BUILT = re.compile(r"^(?:\./)?(?:dist|build|lib|out)/(?:(?:esm|cjs|es|types|src)/)?")
Aliases = list[tuple[str, Any]]
"""Tables of patterns such as `@/*`, each with the folder that its values start from."""


class JavaScript(Resolver):
    def __init__(self, layout: Layout, survey: Survey) -> None:
        super().__init__(layout, survey)
        self._packages = {dirname(path): content for path, content in layout.manifests(r"package\.json").items()}
        deepest_first = sorted(self._packages.items(), key=lambda item: -len(item[0]))
        self._named = {name: folder for folder, content in deepest_first for name in texts(dig(content, "name"))}
        self._configs = layout.manifests(r"[tj]sconfig.*\.json")
        self._aliases: dict[str, Aliases] = defaultdict(list)
        for path in sorted(self._configs, key=len):
            self._aliases[dirname(path)] += self._aliases_of(path)
        for folder, content in self._packages.items():
            self._aliases[folder].append((folder, dig(content, "imports")))
        self._found: dict[tuple[str, str], str] = {}

    def targets(self, file: Reading, wanted: Import) -> Iterable[Target]:
        key = (dirname(file.path), wanted.module)
        if key not in self._found:
            stems = self._stems(file.path, wanted.module.partition("?")[0])
            self._found[key] = self.layout.first(path for stem in stems for path in _spellings(stem))
        return [(self._found[key], wanted.name)] if self._found[key] else []

    def _stems(self, path: str, module: str) -> Iterator[str]:
        if re.match(r"\.\.?(?:/|$)", module):
            stem = join(dirname(path), module)
            yield join(stem, "index") if module.endswith(("/", ".")) else stem
            yield from self._entries(stem, "")
            return
        for base, table in (alias for folder in folders_above(path) for alias in self._aliases.get(folder, ())):
            yield from (join(base, target) for target in _mapped(table, module))
        if (found := re.match(r"((?:@[^/]+/)?[^/]+)/?(.*)", module)) and found[1] in self._named:
            yield from self._entries(self._named[found[1]], found[2])

    def _entries(self, folder: str, inner: str) -> Iterator[str]:
        """A package names its built files, which git seldom holds, so their sources are tried too."""
        if folder not in self._packages:
            return
        package, exports = self._packages[folder], dig(self._packages[folder], "exports")
        entries = _mapped(exports, f"./{inner}" if inner else ".")
        if not inner:
            entries += texts([dig(package, key) for key in ("source", "module", "main", "types")])
            entries += [] if entries else texts(exports)
        for entry in (*entries, inner or "index", f"src/{inner or 'index'}"):
            yield from (join(folder, _BUILT.sub(source, entry)) for source in ("src/", r"\g<0>", ""))

    def _aliases_of(self, path: str) -> Aliases:
        """`paths` start from `baseUrl` if there is one, and else from the file that gives them."""
        chain = [path]
        for each in chain:
            for name in reversed(texts(dig(self._configs[each], "extends"))):
                parent = self.layout.first(f"{stem}{end}" for stem in self._stems(each, name) for end in ("", ".json"))
                chain += [parent] if parent in self._configs and parent not in chain else []
        options = [(dirname(each), dig(self._configs[each], "compilerOptions")) for each in chain]
        bases = [join(folder, base) for folder, given in options for base in texts(dig(given, "baseUrl"))][:1]
        tables = [((*bases, folder)[0], dig(given, "paths")) for folder, given in options if dig(given, "paths")]
        return [*tables[:1], *((base, {"*": "*"}) for base in bases)]


def _mapped(table: Any, name: str) -> list[str]:
    """The values of the key that fits best: the name itself, or else the longest start before a `*`."""
    if not isinstance(table, dict):
        return []
    if name in table:
        return texts(table[name])
    for key in sorted((key for key in table if "*" in key), key=lambda key: -key.index("*")):
        start, _, end = key.partition("*")
        if name.startswith(start) and name[len(start) :].endswith(end):
            return [text.replace("*", name[len(start) :].removesuffix(end)) for text in texts(table[key])]
    return []


def _spellings(stem: str) -> Iterator[str]:
    """TypeScript has `./a.js` mean `./a.ts`."""
    yield stem
    bare = re.sub(r"\.(?:[cm]?js|jsx|d\.[cm]?ts)$", "", stem)
    yield from (f"{start}{suffix}" for start in (bare, join(stem, "index")) for suffix in _SUFFIXES)
