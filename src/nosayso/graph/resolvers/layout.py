"""What the resolvers share: the files, their manifests, and arithmetic on paths."""

from __future__ import annotations

import json
import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from nosayso.diff.outline import Import
from nosayso.graph.reading import Reading
from nosayso.graph.surveys import Survey
from nosayso.kernel import jsonc

Target = tuple[str, str]
"""A file, and the name that is taken from it, if one is."""


class Layout:
    def __init__(self, files: Mapping[str, Reading]) -> None:
        self.files = files
        self.broken: dict[str, str] = {}
        """The manifests that do not parse, each with the cause."""

    def manifests(self, name: str) -> dict[str, Any]:
        """The content of each whose name fits a regex, by path."""
        found = {}
        for path, file in self.files.items():
            if file.manifest and re.fullmatch(name, posixpath.basename(path)):
                try:
                    found[path] = _parse(path, file.manifest)
                except (ValueError, RecursionError) as error:
                    self.broken[path] = f"does not parse ({error})"
        return found

    def first(self, paths: Iterable[str]) -> str:
        return next((path for path in paths if path in self.files), "")


class Resolver:
    loads_in_order = True
    """Whether a cycle of imports can do harm."""

    def __init__(self, layout: Layout, survey: Survey) -> None:
        self.layout = layout

    def targets(self, file: Reading, wanted: Import) -> Iterable[Target]:
        raise NotImplementedError

    def neighbours(self, file: Reading) -> Iterable[Target]:
        """What a file uses without importing it."""
        return ()

    def shared(self) -> object:
        """All that one file's targets depend on, besides that file and the manifests."""
        return list(self.layout.files)

    def unit(self, path: str) -> str:
        """What is loaded as one."""
        return path


def _parse(path: str, text: str) -> Any:
    if path.endswith(".json"):
        return json.loads(jsonc.as_json(text))
    return tomllib.loads(text) if path.endswith(".toml") else text


def dig(content: Any, *keys: str) -> Any:
    """A manifest may hold anything anywhere."""
    for key in keys:
        content = content.get(key) if isinstance(content, dict) else None
    return content


def texts(value: Any) -> list[str]:
    """The strings in a value, at any depth."""
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in texts(item)]
    return [value] if isinstance(value, str) else []


@lru_cache(1 << 15)
def join(*parts: str) -> str:
    """The root is the empty path."""
    path = posixpath.normpath("/".join(filter(None, parts)))
    return "" if path == "." else path


def folders_above(path: str) -> Iterator[str]:
    """From the nearest to the root."""
    while path:
        yield (path := path.rpartition("/")[0])
