"""What git has to do with a hooks file: whether it is tracked, and keeping one that is not out of `git status`."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from pathlib import Path

from nosayso.install.changes import Plan
from nosayso.kernel import project as projects
from nosayso.kernel.git import Git, worktrees

_REMARK = "# nosayso: hooks with this machine's paths in them\n"
_MADE = "# nosayso made this file\n"

git_of = lru_cache(1)(Git)
"""Making one starts a process, and a project has several hooks files. No question asked of it may run a filter."""


class Checkout:
    """One file, in whichever working tree it lies."""

    def __init__(self, path: Path) -> None:
        real = Path(os.path.realpath(path))
        self._project = projects.find(str(real.parent))
        self._name = real.relative_to(self._project.top).as_posix() if self._project.top else ""

    def _ask(self, *arguments: str) -> str:
        return git_of(self._project).text(*arguments) if self._name else ""

    def is_tracked(self) -> bool:
        return bool(self._ask("ls-files", "--", f":(literal){self._name}"))

    def committed(self) -> str:
        return self._ask("cat-file", "blob", f"HEAD:{self._name}")

    def is_ignored(self) -> bool:
        return bool(self._ask("check-ignore", "--", f"./{self._name}"))

    def twins(self) -> list[Path]:
        """The same file in each checkout. They have one `info/exclude` between them."""
        tops = worktrees(self._project.replace(root=self._project.top)) if self._name else []
        return [top / self._name for top in tops]

    def hide(self, plan: Plan, hidden: bool) -> None:
        """Our lines go first, where they need no help from a last line that lacks its end."""
        if not self._name:
            return
        file = Path(self._project.repository, "info", "exclude")
        pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", os.fsencode(self._name).decode(errors="surrogateescape"))
        lines, text = _REMARK + "/" + pattern.replace("\n", "?") + "\n", plan.read(file)
        text = _MADE if text is None else text
        if hidden and lines not in text and not self.is_ignored():
            mark = "\ufeff" if text.startswith("\ufeff") else ""
            plan.set(file, mark + lines + text.removeprefix(mark))
        elif not hidden and lines in text:
            rest = text.replace(lines, "")
            plan.set(file, None if rest == _MADE else rest)
