"""One version of a project, as the dimensions see it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from copy import copy
from functools import cache, cached_property

from nosayso import graph
from nosayso.diff import Repository
from nosayso.kernel import packs, state
from nosayso.kernel.encodings import as_text
from nosayso.kernel.lean import Json
from nosayso.kernel.policy import Policy
from nosayso.kernel.rule import Rule
from nosayso.kernel.table import Table
from nosayso.kernel.tree import Tree, Workspace

LARGEST_LOCK = 50 << 20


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
        self.survey = graph.survey(self.project, policy.replace(rules={"code": code}), tree.head if is_commit else "")
        self.files = self.survey.files
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def graph(self) -> graph.Graph:
        """Dead references are found by sampling history, and two versions compare only if they sample the same."""
        seen = copy(self.survey)
        seen.commit = ""
        return graph.Graph(seen)

    @cached_property
    def ids(self) -> dict[str, str]:
        """For each file, a name for its content."""
        entries = {change.path: change.after for change in self.workspace.between("", self.tree.head)}
        entries |= {path: file[0] for path, file in self.tree.files.items()}
        return {path: entries.get(self.project.prefix + path, "") for path in self.files}

    @property
    def repository(self) -> Repository:
        return Repository(lambda: list(self.files), lambda path: self.text(path).encode())

    def patterns(self, key: str) -> list[str]:
        """A setting that lists files as .gitignore does."""
        return Table(self.project.config, {}, "audit").patterns(key, self.settings[key])

    def text(self, path: str) -> str:
        return "\n".join(self.lines(path))

    def lines(self, path: str) -> list[str]:
        """Empty for a file that is not the project's own text. A lock file may be larger than any that is parsed."""
        if path not in self._lines:
            is_text = path in self.files and self.files[path].skipped not in ("binary", "link", "broken link")
            text = as_text(self._bytes(path)) if is_text else ""
            self._lines[path] = text.split("\n") if text else []
        return self._lines[path]

    def line_with(self, path: str, name: str) -> int:
        """Where a package is named in a manifest or a lock file, for the tools that do not say."""
        word = re.sub(r"\\?[-_.]", "[-_.]", re.escape(name))
        for shape in (rf'^name = "{word}"', rf'^\s*"?{word}(?![\w./-])', rf"(?<![\w.-]){word}(?![\w./-])"):
            if found := re.search(shape, text := self.text(path), re.I | re.M):
                return text.count("\n", 0, found.end()) + 1
        return 0

    def symbol_at(self, path: str, line: int) -> str:
        """The innermost function, test or class that holds a line."""
        symbols: Sequence[graph.Symbol] = self.files[path].symbols if path in self.files else ()
        return next((one.name for one in reversed(symbols) if one.line <= line <= one.end), "")

    def _bytes(self, path: str) -> bytes:
        if self.is_commit:
            return self.workspace.git.run("cat-file", "blob", self.ids[path].partition(" ")[2], check=False)
        return state.peek(os.path.join(self.project.root, path), LARGEST_LOCK)


def _rule(name: str, table: Json) -> Json:
    when = [("vice", "any", [name]), ("role", "any", ["source"])]
    syntax = {language: pattern for language, pattern in table.items() if language != "message"}
    return Rule(name, when, [], "stop", "failed", table["message"], "", syntax=syntax).fields()
