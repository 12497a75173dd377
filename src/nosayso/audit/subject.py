"""One version of a project, as the dimensions see it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import Any

from nosayso import graph
from nosayso.audit.fault import Fault, Found, Gap
from nosayso.diff import Repository
from nosayso.kernel import packs
from nosayso.kernel.encodings import as_text
from nosayso.kernel.lean import Json, digest
from nosayso.kernel.policy import Policy
from nosayso.kernel.rule import Rule
from nosayso.kernel.table import Table
from nosayso.kernel.tree import Change, Tree, Workspace


@cache
def pack() -> Json:
    return packs.load("audit/vices")


class Subject:
    def __init__(self, workspace: Workspace, policy: Policy, tree: Tree, is_commit: bool, online: bool) -> None:
        self.workspace, self.project, self.tree = workspace, workspace.project, tree
        self.is_commit, self.online, self.settings = is_commit, online, policy.settings["audit"]
        self.off = {str(name).strip().lower() for name in self.settings["off"]}
        code = [*policy.rules.get("code", ()), *(_rule(name, table) for name, table in pack()["vices"].items())]
        self.rules = {fields["id"]: Rule(**fields) for fields in code}
        vices = list(policy.replace(rules={"code": code}).vices.values())
        self.survey = graph.Survey(workspace, tree.head if is_commit else "", vices)
        self.survey.history_from = ""  # Two versions compare only if they sample the same past for dead references.
        self.graph = graph.Graph(self.survey)
        self._lines: dict[str, list[str]] = {}

    @property
    def files(self) -> dict[str, graph.Reading]:
        return self.survey.files

    @property
    def paths(self) -> dict[str, str]:
        """The keys of `files`, which are known without reading any."""
        return self.survey.listed

    def found(self, name: str, work: Callable[[], Found], given: object) -> Found:
        """Kept for as long as the files, the settings, the rules and what is `given` stay the same."""

        def plain() -> list[list[tuple[Any, ...]]]:
            return [list(map(tuple, part)) for part in work()]

        faults, gaps = self.survey.once(name, plain, [self.survey.key, self.settings, list(self.rules.values()), given])
        return Found(list(map(Fault._make, faults)), list(map(Gap._make, gaps)))

    @cached_property
    def ids(self) -> dict[str, str]:
        """For each file, git's name for its content, which a commit does not change."""
        entries = {change.path: change.after for change in self.workspace.between("", self.tree.head)}
        entries |= {path: file[0] for path, file in self.tree.files.items()}
        return {path: entries.get(self.project.prefix + path, "") for path in self.paths}

    def changes(self, base: Subject) -> dict[str, Change]:
        """By path from the project's root."""
        prefix, changes = self.project.prefix, self.workspace.changes(base.tree, self.tree)
        return {change.path.removeprefix(prefix): change for change in changes if change.path.startswith(prefix)}

    @property
    def repository(self) -> Repository:
        return Repository(lambda: list(self.paths), lambda path: self.text(path).encode())

    def matching(self, regex: str) -> list[str]:
        """The paths in which it is found."""
        search, name = re.compile(regex).search, f"paths-{digest(regex)[:8]}"
        return self.survey.once(name, lambda: list(filter(search, self.paths)), self.survey.paths_key)

    def patterns(self, key: str) -> list[str]:
        """A setting that lists files as .gitignore does."""
        return Table(self.project.config, {}, "audit").patterns(key, self.settings[key])

    def text(self, path: str) -> str:
        return "\n".join(self.lines(path))

    def lines(self, path: str) -> list[str]:
        """Empty for a file that is not the project's own text."""
        if path not in self._lines:
            self.load([path])
        return self._lines[path]

    def load(self, paths: Iterable[str]) -> None:
        """Git gives many files as soon as one."""
        wanted = set(paths) - self._lines.keys()
        texts = {path: as_text(data) for path, data in self.survey.data(wanted).items()}
        self._lines |= {path: [] for path in wanted}
        self._lines |= {path: text.split("\n") for path, text in texts.items() if text and "\0" not in text}

    def line_with(self, path: str, name: str) -> int:
        """Where a package is named in a manifest or a lock file, for the tools that do not say."""
        word = re.sub(r"\\?[-_.]", "[-_.]", re.escape(name))
        for shape in (rf'^name = "{word}"', rf'^\s*"?{word}(?![\w./-])', rf"(?<![\w.-]){word}(?![\w./-])"):
            if found := re.search(shape, text := self.text(path), re.I | re.M):
                return text.count("\n", 0, found.end()) + 1
        return 0

    def symbol_at(self, path: str, line: int) -> str:
        """The innermost function, test or class that holds a line."""
        symbols: Sequence[graph.Symbol] = self.files[path].contents.symbols if path in self.files else ()
        return next((one.name for one in reversed(symbols) if one.line <= line <= one.end), "")


def _rule(name: str, table: Json) -> Json:
    when = [("vice", "any", [name]), ("role", "any", ["source"])]
    syntax = {language: pattern for language, pattern in table.items() if language != "message"}
    return Rule(name, when, [], "stop", "failed", table["message"], "", syntax=syntax).fields()
