"""Imports that nothing provides, and dependencies that nothing pins. A compiler finds the first in other languages."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from ast_grep_py import SgNode

from nosayso.diff import files, settings
from nosayso.diff.configuration import Configuration
from nosayso.diff.pair import Pair
from nosayso.diff.records import Hit, Repository
from nosayso.diff.source import Source


def unknown_imports(pairs: Sequence[Pair], repository: Repository) -> Iterator[Hit]:
    for name in settings.pack()["imports"]:
        own = [pair for pair in pairs if pair.language.name == name]
        known = usual(name)
        new = {
            hit.text: hit
            for pair in own
            for hit in _imports(pair.new, pair.gained.find("import"))
            if hit.text not in known
        }
        for hit in (hit for pair in own if new for hit in _imports(pair.old, pair.old.find("import"))):
            new.pop(hit.text, None)
        yield from undeclared(name, list(new.values()), repository)


def undeclared(language: str, imports: Sequence[Hit], repository: Repository) -> Iterator[Hit]:
    """Those whose package, which is their `text`, is neither the language's, nor the project's, nor a dependency."""
    known = settings.pack()["imports"][language]
    paths = repository.paths() if imports else ()
    local = usual(language) | own_names(paths)
    strangers = [hit for hit in imports if hit.text not in local and hit.role != "example"]
    manifests = [path for path in paths if re.search(known["manifests"], path)] if strangers else []
    if manifests:
        declared = _plain("\n".join(files.text_of(repository.read(path)) or "" for path in manifests))
        for hit in strangers:
            module = _plain(hit.text)
            alias = f'"{module.partition("/")[0]}/*'
            if not any(word in declared for word in (module, alias, known["packages"].get(module, module))):
                yield hit


def own_names(paths: Iterable[str]) -> set[str]:
    """Whatever an import of the project's own code could begin with."""
    return {part.partition(".")[0] for path in paths for part in path.split("/")}


@cache
def package_of(language: str, module: str) -> str:
    """Empty for an import by path."""
    package = re.match(r"\w+" if language == "python" else r"(?:@[\w.-]+/)?[a-z][\w.-]*(?=/|$)", module)
    return package[0] if package else ""


def usual(language: str) -> set[str]:
    """The packages that need no declaring."""
    standard = settings.pack()["imports"][language]["standard"]
    return {*standard, *(sys.stdlib_module_names if language == "python" else ())}


def _imports(source: Source, nodes: Sequence[SgNode]) -> Iterator[Hit]:
    for node in nodes:
        if package := package_of(source.language.name, node["NAME"].text().strip("\"'")):
            yield source.hit("unknown-import", node, package)


def unlocked(configuration: Configuration, repository: Repository) -> Iterator[Hit]:
    known = settings.pack()["dependencies"]
    for path, (before, after) in configuration.files.items():
        folder, name = posixpath.split(path)
        old, new = (
            {m[m.lastindex or 0] for each in side if (m := re.match(known["declared"], each))}
            for side in (before, after)
        )
        for lock in known["locks"].get(name, ()) if new - old else ():
            if locked := _plain((repository.read(posixpath.join(folder, lock)) or b"").decode(errors="replace")):
                missing = [package for package in sorted(new - old) if _plain(package) not in locked]
                yield from (Hit("dependency-unlocked", path, 1, f"{package} is not in {lock}") for package in missing)
    for path, texts in configuration.texts.items():
        if re.search(r"requirements[\w/-]*\.txt$", path):
            pinned = set(re.findall(r"(?m)^([\w.-]+)==", texts[0]))
            loose = pinned.intersection(re.findall(r"(?m)^([\w.-]+)\s*(?:>=[\w.]+)?\s*$", texts[1]))
            yield from (Hit("dependency-unlocked", path, 1, f"{package} is no longer pinned") for package in loose)


def _plain(text: str) -> str:
    return text.lower().replace("_", "-")
