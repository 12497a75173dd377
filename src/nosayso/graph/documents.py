"""Ties what documents name to files and symbols, and finds what they name that is gone.

Documents are full of examples and of other projects' names, so a name is not gone merely for being unknown. It must
be plainly ours: it is a link, or it starts with one of our modules or folders, or the repository once had it.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from posixpath import basename, dirname
from typing import NamedTuple

from nosayso.diff import files
from nosayso.graph import history, mentions
from nosayso.graph.mentions import Mention
from nosayso.graph.reading import Contents, Reading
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


Suspect = tuple[str, int, str, str, bool]
"""The fields of a `Gone`, and whether the document itself shows that the thing is ours."""


def confirmed(survey: Survey, suspects: Iterable[Suspect]) -> list[Gone]:
    """This asks git, whose answers may change while the files do not."""
    is_certain = {Gone(*one[:4]): one[4] for one in sorted(suspects)}
    named = {(one.path, one.kind, one.name) for one, certain in is_certain.items() if not certain}
    once = history.once_there(survey, named)
    found = [one for one, certain in is_certain.items() if certain or (one.path, one.kind, one.name) in once]
    ignored = history.ignored(survey, {(one.path, one.name) for one in found if one.kind == "file"})
    return [one for one in found if (one.path, one.name) not in ignored]


def gone_files(project: Project, texts: Mapping[str, str]) -> list[Gone]:
    """The files that a few documents name and that are not there. No code is read, and git is asked only in doubt."""

    def is_doubtful(mention: Mention) -> bool:
        # Joined on Windows, a link that begins with two backslashes would be looked up on another machine.
        return not os.path.exists(f"{project.root}/{mention.text}")

    doubts = {path: list(filter(is_doubtful, mentions.of(path, text))) for path, text in texts.items()}
    if not any(doubts.values()):
        return []
    survey, start = Survey(Workspace(project)), project.prefix
    paths = (path.removeprefix(start) for path in survey.workspace.paths() if path.startswith(start))
    survey.files = {path: Reading(path, "other") for path in paths if os.path.lexists(os.path.join(project.root, path))}
    named = [Reading(path, "document", packed=Contents(mentions=ones).pack()) for path, ones in doubts.items()]
    survey.files |= {file.path: file for file in named}
    documents = Documents(survey, None)
    lost = ((file.path, Mention(*one)) for file in named for kind, one in documents.unplaced(file) if kind == "file")
    return confirmed(survey, (documents.lost_file(*one) for one in lost))


class Documents:
    """`layout` stands for the paths and the manifests."""

    def __init__(self, survey: Survey, python: Resolver | None) -> None:
        self.survey, self.files = survey, survey.files
        self._python = python if isinstance(python, Python) else None

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for inner in set(map(dirname, self.files)) for folder in folders_above(f"{inner}/")}

    @cached_property
    def _endings(self) -> dict[str, list[str]]:
        endings = defaultdict(list)
        for path in (*self.files, *self._folders):
            for folder in folders_above(path):
                endings[path[len(folder) :].lstrip("/")].append(path)
        return endings

    @cached_property
    def _named(self) -> set[str]:
        """The parts of all that is named as a symbol would be."""

        def parts(file: Reading) -> set[str]:
            names = (mention.text for mention in file.contents.mentions if _SYMBOL.fullmatch(mention.text))
            return {part for name in names for part in _parts(name)}

        return set[str]().union(*self.survey.each("named", parts).values())

    @cached_property
    def _defined(self) -> dict[str, list[str]]:
        """Only the names that some document has."""
        defined = defaultdict(list)
        for path, names in self.survey.each("defined", _offered).items():
            for name in sorted(self._named.intersection(names.split("\n"))):
                defined[name].append(path)
        return defined

    def links(self, layout: object) -> dict[str, list[tuple[int, str, str]]]:
        """For each document, its lines, each with the file and the symbol that it names."""

        def of(file: Reading) -> list[tuple[int, str, str]]:
            named = file.contents.mentions if file.role == "document" else ()
            rows = ((mention.line, *self._target(file.path, mention)) for mention in named)
            return [row for row in rows if row[1] in self.files and row[1] != file.path]

        return self.survey.each("mentions", of, [layout, self._defined])

    def suspects(self, layout: object) -> list[Suspect]:
        spelled = self._named.intersection("\n".join(self.survey.each("spelled", _words).values()).split("\n"))
        found = []
        for path, rows in self.survey.each("unplaced", self.unplaced, layout).items():
            for kind, mention in ((kind, Mention(*fields)) for kind, fields in rows):
                if kind == "file":
                    found.append(self.lost_file(path, mention))
                elif _parts(mention.text)[-1] not in spelled and (placed := self._module(mention.text))[1]:
                    found.append((path, mention.line, kind, mention.text, self._is_own_symbol(mention, *placed)))
        return found

    def unplaced(self, file: Reading) -> list[tuple[str, tuple[str, str, int, str]]]:
        """The mentions that are of no file that is there, each after `file` or `symbol`."""
        if file.role != "document" or file.skipped:
            return []
        is_current = files.is_a("instructions", file.path) or not files.is_a("records", file.path)
        named = file.contents.mentions if is_current else ()
        return [(kind, one[:]) for one in named if (kind := self._kind(file.path, one))]

    def lost_file(self, path: str, mention: Mention) -> Suspect:
        return path, mention.line, "file", mention.text, mention.kind == "link" or self._is_own_path(path, mention)

    def _target(self, path: str, mention: Mention) -> Target:
        if found := self._place(path, mention):
            return found, ""
        if mention.kind == "link" or not _SYMBOL.fullmatch(mention.text):
            return "", ""
        module, rest = self._module(mention.text)
        for name in reversed(rest):
            defined = self._defined.get(name, [])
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
        parts = _parts(dotted)
        for end in range(len(parts), 0, -1) if self._python and len(parts) > 1 else ():
            if self._python and (found := self._python.module(".".join(parts[:end]))):
                return found, parts[end:]
        return "", parts

    def _kind(self, path: str, mention: Mention) -> str:
        """What a mention would be of, if it is of no file that is there. Empty for one that is passed over."""
        name = mention.text
        if self._place(path, mention):
            return ""
        if mention.kind == "link":
            return "file" * self._is_own_link(path, name)
        if mention.tense == "past":
            return ""
        if "/" in name or re.search(files.pack()["documents"]["file"], name):
            return "file" * (not name.startswith(("~", "@")) and ":" not in name)
        return "symbol" * bool(_SYMBOL.fullmatch(name))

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
        return not file.skipped and all(
            wanted.name != "*" or wanted.module[0] == "." for wanted in file.contents.imports
        )


def _offered(file: Reading) -> str:
    """One text is far quicker to store than a set."""
    seen = (one for one in file.contents.symbols if file.role == "source" and not (one.local or one.of_tests))
    return "\n".join({one.name for one in seen if not one.owner or _COINED.search(one.name)})


def _words(file: Reading) -> str:
    imports, symbols, uses, quoted, *_ = file.contents
    words = {*uses, *(symbol.name for symbol in symbols), *re.split(r"[/.]", file.path)}
    words.update(name for wanted in imports for name in (wanted.name, wanted.bound))
    return "\n".join(words if files.is_a("prose", file.path) else words | quoted)


def _parts(name: str) -> list[str]:
    return re.split(r"\.|::|#", name)


def _could_be_in(module: Reading, name: str) -> bool:
    """Another program's setting, such as `tools.outputLimit`, may begin with the name of one of our modules."""
    if module.role != "source" or not _COINED.search(name) or re.search(files.pack()["documents"]["example"], name):
        return False
    return not _CAMEL_CASE.match(name) or any(_CAMEL_CASE.match(symbol.name) for symbol in module.contents.symbols)
