"""What git says of one working tree, and how the call would have changed that by the effect at hand."""

from __future__ import annotations

import os

from nosayso.guard.effect import is_path, read_text
from nosayso.kernel.git import Git
from nosayso.kernel.status import IGNORED, STATUS, UNTRACKED, rows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.project import Project

MOST_SPECS = 100
"""In one command line."""
DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=all", "--unified=0", "--no-prefix")


def batches(specs: Sequence[str]) -> list[list[str]]:
    """Pathspecs for one command line each. One that excludes holds for all the others."""
    if len(specs) <= MOST_SPECS:
        return [list(specs)] if specs else []
    excluding = [spec for spec in specs if spec.startswith((":!", ":^", ":(exclude"))]
    rest = sorted(set(specs).difference(excluding)) or ["."]
    return [[*rest[at : at + MOST_SPECS], *excluding] for at in range(0, len(rest), MOST_SPECS)]


class Repository:
    def __init__(self, project: Project) -> None:
        self.project, self.top = project, project.top or project.root
        self.branch = read_text(os.path.join(project.git_dir, "HEAD")).strip().partition("refs/heads/")[2]
        """Empty while HEAD is detached."""
        self.added: list[tuple[str, Sequence[str], Sequence[str]]] = []
        self.saved: list[tuple[str, Sequence[str], Sequence[str]]] = []
        """What the call has added to the index, and what it has stashed or committed, as arguments of `status`."""
        self.stashed: list[tuple[str, Sequence[str], Sequence[str]]] = []
        self.held: list[str] = []
        """The commits that it has given another ref."""
        self._git: Git | None = None
        self.answers: dict[tuple[str, ...], list[str]] = {}

    @property
    def git(self) -> Git:
        self._git = self._git or Git(self.project)
        return self._git

    def ask(self, *arguments: str, check: bool = False) -> list[str]:
        """The fields of a command given `-z`. Each question is put once."""
        if not all(map(is_path, arguments)):
            return []
        if arguments not in self.answers:
            self.answers[arguments] = self.git.fields(*arguments, check=check)
        return self.answers[arguments]

    def text(self, *arguments: str) -> str:
        return self.git.text(*arguments) if all(map(is_path, arguments)) else ""

    def status(self, folder: str, specs: Sequence[str], states: Sequence[str], deep: bool = True) -> dict[str, str]:
        """By absolute path, the first of these states that each file under the pathspecs is in.

        A folder that is ignored whole, or is a repository of its own, comes as one path with a separator at its end.
        """
        others = "no" if {"untracked", "ignored"}.isdisjoint(states) else "all" if deep else "normal"
        options = [f"--untracked-files={others}", *["--ignored=matching"] * ("ignored" in states)]
        questions = (("-C", folder, *STATUS, *options, "--", *batch) for batch in batches(specs))
        found = {}
        for row in (row for question in questions for row in rows(self.ask(*question, check=True))):
            held = {UNTRACKED: ["untracked"], IGNORED: ["ignored"]}.get(row.code) or [
                state for state, code in (("unstaged", row.code[1]), ("staged", row.code[0])) if code in "MAT"
            ]
            if (state := next((state for state in held if state in states), "")) and (deep or row.path[-1] != "/"):
                found[os.path.join(self.top, row.path.replace("/", os.sep))] = state
        return found

    def unsaved(self, found: dict[str, str]) -> dict[str, str]:
        saved = {path for question in self.saved for path in self.status(*question)} if found else set()
        return {path: state for path, state in found.items() if path not in saved}

    def ignores(self, path: str) -> bool:
        return bool(self.text("check-ignore", "--", path))

    def new_lines(self, folder: str, *arguments: str) -> dict[str, list[str]]:
        """The lines that a diff adds, by absolute path."""
        added: dict[str, list[str]] = {}
        lines: list[str] = []
        previous = ""
        for row in self.text("-C", folder, "-c", "core.quotePath=false", "diff", *DIFF, *arguments).split("\n"):
            if row.startswith("+++ ") and previous.startswith("--- "):
                lines = added.setdefault(os.path.join(self.top, os.path.normpath(row[4:].rstrip("\t"))), [])
            elif row.startswith("+"):
                lines.append(row[1:])
            previous = row
        return added

    def resolved(self, name: str) -> str:
        """A revision, with HEAD taken as the branch that the call has checked out by now."""
        head, mark = ("HEAD", name[4:5]) if name.startswith("HEAD") else ("@", name[1:2])
        if not self.branch or not name.startswith(head) or mark not in ("", "~", "^"):
            return name
        return self.branch + name[len(head) :]
