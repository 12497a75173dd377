"""What a project's manifests say that it provides and that it needs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from posixpath import basename
from typing import Any, NamedTuple

from nosayso.graph.reading import Reading
from nosayso.graph.resolvers.layout import Layout, dig, texts

MANIFESTS = r"pyproject\.toml|requirements[\w.-]*\.txt|package\.json|Cargo\.toml|go\.mod"
_KINDS = {"package.json": "npm", "Cargo.toml": "cargo", "go.mod": "go"}
_NPM = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


class Package(NamedTuple):
    kind: str
    name: str


class Packages(NamedTuple):
    provided: set[Package]
    needed: list[tuple[Package, str, int]]
    """Each with its manifest and the line. What the project itself provides is left out."""
    broken: dict[str, str]


def read(manifests: Mapping[str, str]) -> Packages:
    layout = Layout({path: Reading(path, "other", manifest=text) for path, text in manifests.items()})
    provided, needed = set(), []
    for path, content in layout.manifests(MANIFESTS).items():
        kind = _KINDS.get(basename(path), "python")
        own, others = {"python": _python, "npm": _npm, "cargo": _cargo, "go": _go}[kind](content)
        provided |= {Package(kind, _plain(kind, name)) for name in own}
        needed += [(Package(kind, _plain(kind, name)), path, name) for name in dict.fromkeys(others)]
    outside = [(one, path, _line(manifests[path], name)) for one, path, name in needed if one not in provided]
    return Packages(provided, outside, layout.broken)


def _python(content: Any) -> tuple[list[str], list[str]]:
    poetry = dig(content, "tool", "poetry")
    lists = [dig(content, "project", key) for key in ("dependencies", "optional-dependencies")]
    lists += [dig(content, "dependency-groups"), dig(content, "build-system", "requires")]
    lines = content.splitlines() if isinstance(content, str) else [*texts(lists), *_under(poetry, "dependencies")]
    names = [found[1] for line in lines if (found := re.match(r"\s*([A-Za-z0-9][\w.-]*)", line))]
    return texts([dig(content, "project", "name"), dig(poetry, "name")]), names


def _npm(content: Any) -> tuple[list[str], list[str]]:
    return texts(dig(content, "name")), [name for key in _NPM for name in _table(dig(content, key))]


def _cargo(content: Any) -> tuple[list[str], list[str]]:
    return texts(dig(content, "package", "name")), list(_under(content, "dependencies"))


def _go(content: Any) -> tuple[list[str], list[str]]:
    needed = re.findall(r"(?m)^\s*(?:require\s+)?([\w.~/-]+)\s+v\d\S*\s*(?://(?! indirect).*)?$", content)
    return re.findall(r"(?m)^module\s+\"?([^\s\"]+)", content), needed


def _under(content: Any, ending: str) -> Iterator[str]:
    """The keys of the tables with such a name, at any depth. Cargo can rename a package."""
    for key, value in _table(content).items():
        if key.endswith(ending):
            yield from (str(dig(entry, "package") or name) for name, entry in _table(value).items())
        else:
            yield from _under(value, ending)


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _plain(kind: str, name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower() if kind in ("python", "cargo") else name


def _line(text: str, name: str) -> int:
    found = re.search(rf"""(?m)(?:^\s*|["'.]|require ){re.escape(name)}(?![\w./-])""", text)
    return text.count("\n", 0, found.end()) + 1 if found else 1
