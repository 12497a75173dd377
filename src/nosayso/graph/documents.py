"""Ties what documents name to files and symbols, and finds what they name that is gone.

Documents are full of examples and of other projects' names, so a name is not gone merely for being unknown. It must
be plainly ours: it is a link, or it starts with one of our modules or folders, or the repository once had it.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from posixpath import basename, dirname
from typing import NamedTuple

from nosayso.diff import files
from nosayso.graph import history, mentions
from nosayso.graph.mentions import Mention
from nosayso.graph.reading import Reading
from nosayso.graph.resolvers.layout import Resolver, Target, folders_above, join
from nosayso.graph.resolvers.python import Python
from nosayso.graph.surveys import Survey
from nosayso.kernel.project import Project
from nosayso.kernel.tree import Workspace

_SYMBOL = re.compile(r"[A-Za-z_$][\w$]*(?:(?:\.|::|#)[A-Za-z_$][\w$]*)*")
_COINED = re.compile(r"[a-z0-9][A-Z]|[^\W_]_[^\W_]|[A-Z]{2}[a-z]")
"""Unlike `run` or `Cart`, such a name is no ordinary word."""
_CAMEL_CASE = re.compile(r"[a-z][a-z0-9]*[A-Z]")
_PAGES = ("", ".md", ".mdx", ".rst", "/index.md", "/README.md", "/_index.md")


class Gone(NamedTuple):
    path: str
    line: int
    kind: str
    """`file` or `symbol`."""
    name: str


def gone_files(project: Project, texts: Mapping[str, str]) -> list[Gone]:
    """The files that a few documents name and that are not there. No code is read, and git is asked only in doubt."""

    def is_doubtful(mention: Mention) -> bool:
        # Joined on Windows, a link that begins with two backslashes would be looked up on another machine.
        return not os.path.exists(f"{project.root}/{mention.text}")

    doubts = {path: list(filter(is_doubtful, mentions.of(path, text))) for path, text in texts.items()}
    if not any(doubts.values()):
        return []
    workspace, start = Workspace(project), project.prefix
    paths = (path.removeprefix(start) for path in workspace.paths() if path.startswith(start))
    found = {path: Reading(path, "other") for path in paths if os.path.lexists(os.path.join(project.root, path))}
    found |= {path: Reading(path, "document", mentions=ones) for path, ones in doubts.items()}
    return Documents(Survey(workspace, "", found, ()), None).gone(("file",))


class Documents:
    def __init__(self, survey: Survey, python: Resolver | None) -> None:
        self.survey, self.files = survey, survey.files
        self._python = python if isinstance(python, Python) else None
        self._folders = {folder for path in self.files for folder in folders_above(path)}

    @cached_property
    def _endings(self) -> dict[str, list[str]]:
        endings = defaultdict(list)
        for path in (*self.files, *self._folders):
            for folder in folders_above(path):
                endings[path[len(folder) :].lstrip("/")].append(path)
        return endings

    @cached_property
    def _defined(self) -> dict[str, set[str]]:
        defined = defaultdict(set)
        for path, file in self.files.items():
            for symbol in file.symbols if file.role == "source" else ():
                if not (symbol.local or symbol.of_tests) and (not symbol.owner or _COINED.search(symbol.name)):
                    defined[symbol.name].add(path)
        return defined

    def links(self) -> Iterator[tuple[str, int, Target]]:
        for path, file in self.files.items():
            for mention in file.mentions:
                if (target := self._target(path, mention))[0] in self.files and target[0] != path:
                    yield path, mention.line, target

    def gone(self, kinds: Collection[str] = ("file", "symbol")) -> list[Gone]:
        certain: list[Gone] = []
        doubtful: list[Gone] = []
        for path, file in self.files.items():
            if not file.skipped and (files.is_a("instructions", path) or not files.is_a("records", path)):
                for mention in file.mentions:
                    for missing, is_certain in (one for one in self._missing(path, mention) if one[0].kind in kinds):
                        (certain if is_certain else doubtful).append(missing)
        once = history.once_there(self.survey, {(each.path, each.kind, each.name) for each in doubtful})
        found = certain + [each for each in doubtful if (each.path, each.kind, each.name) in once]
        ignored = history.ignored(self.survey, {(each.path, each.name) for each in found if each.kind == "file"})
        return sorted({each for each in found if (each.path, each.name) not in ignored})

    def _target(self, path: str, mention: Mention) -> Target:
        if found := self._place(path, mention):
            return found, ""
        if mention.kind == "link" or not _SYMBOL.fullmatch(mention.text):
            return "", ""
        module, rest = self._module(mention.text)
        for name in reversed(rest):
            defined = self._defined.get(name, set())
            if module in defined or len(defined) == 1:
                return module if module in defined else min(defined), name
        return module, ""

    def _place(self, path: str, mention: Mention) -> str:
        """The file or the folder that it names. A site's generator may drop or change the suffix of a page."""
        name = mention.text.strip("/") if mention.kind == "link" else mention.text.removeprefix("./").rstrip("/")
        endings = _PAGES if mention.kind == "link" else ("",)
        for stem in (join(folder, name) for folder in folders_above(path)):
            for place in (stem, *(f"{stem.removesuffix('.html')}{ending}" for ending in endings)):
                if place in self.files or place in self._folders:
                    return place or "."
        ending = self._endings.get(name, []) if mention.kind != "link" and re.search(r"[./]", name) else []
        return ending[0] if len(ending) == 1 else "." if ending else ""

    def _module(self, dotted: str) -> tuple[str, list[str]]:
        """The file of the longest start that is one of our Python modules, and the names after that."""
        parts = re.split(r"\.|::|#", dotted)
        for end in range(len(parts), 0, -1) if self._python and len(parts) > 1 else ():
            if self._python and (found := self._python.module(".".join(parts[:end]))):
                return found, parts[end:]
        return "", parts

    def _missing(self, path: str, mention: Mention) -> Iterator[tuple[Gone, bool]]:
        """With whether the document itself shows that the thing is ours."""
        name = mention.text
        if self._place(path, mention):
            return
        if mention.kind == "link":
            if self._is_own_link(path, name):
                yield Gone(path, mention.line, "file", name), True
        elif mention.tense == "past":
            return
        elif "/" in name or re.search(files.pack()["documents"]["file"], name):
            if not name.startswith(("~", "@")) and ":" not in name:
                yield Gone(path, mention.line, "file", name), self._is_own_path(path, mention)
        elif _SYMBOL.fullmatch(name):
            module, rest = self._module(name)
            if rest and rest[-1] not in self._words:
                yield Gone(path, mention.line, "symbol", name), self._is_own_symbol(mention, module, rest)

    def _is_own_link(self, path: str, name: str) -> bool:
        """Not a route of a site, which its generator makes up, nor a page of the code host such as `../../issues`."""
        place = join(dirname(path), name)
        if name.startswith("/") or place.startswith("..") or re.search(files.pack()["documents"]["example"], name):
            return False
        if any(folder in self.files for folder in folders_above(place)):  # It leads through a link or a submodule.
            return False
        return bool(re.search(files.pack()["documents"]["file"], name)) and not files.is_a("templates", path)

    def _is_own_path(self, path: str, mention: Mention) -> bool:
        """Few examples happen to name a folder that we have, if it is not as common a one as `src`."""
        known, folder = files.pack()["documents"], dirname(mention.text)
        if re.search(known["example"], basename(mention.text)) or mention.tense:
            return False
        if files.is_a("instructions", path):
            return bool(folder and re.search(known["file"], mention.text)) and not re.search(known["example"], folder)
        is_code = bool(re.search(known["code"], mention.text))
        return is_code and folder in self._folders and not re.fullmatch(known["common"], folder)

    def _is_own_symbol(self, mention: Mention, module: str, rest: list[str]) -> bool:
        """A name straight under a module of ours, all of whose names are spelled out somewhere in our code."""
        if not module or len(rest) > 1:
            return False
        file = self.files[module]
        if mention.kind == "code" and (mention.tense or not _could_be_in(file, rest[0])):
            return False
        return not file.skipped and all(wanted.name != "*" or wanted.module[0] == "." for wanted in file.imports)

    @cached_property
    def _words(self) -> set[str]:
        words: set[str] = set()
        for path, file in self.files.items():
            words.update(file.uses, (symbol.name for symbol in file.symbols), re.split(r"[/.]", path))
            words.update(name for wanted in file.imports for name in (wanted.name, wanted.bound))
            words.update(() if files.is_a("prose", path) else file.quoted)
        return words


def _could_be_in(module: Reading, name: str) -> bool:
    """Another program's setting, such as `tools.outputLimit`, may begin with the name of one of our modules."""
    if module.role != "source" or not _COINED.search(name) or re.search(files.pack()["documents"]["example"], name):
        return False
    return not _CAMEL_CASE.match(name) or any(_CAMEL_CASE.match(symbol.name) for symbol in module.symbols)
