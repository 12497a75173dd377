"""Which repository a session's folder is in."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache

from nosayso.kernel import git
from nosayso.kernel.project import Project, find


def checkout_of(folder: str) -> str:
    """The main checkout stands for its worktrees and their folders."""
    if not os.path.isabs(folder) or not (found := find(folder)).top:
        return folder or "unknown"
    return os.path.dirname(found.repository) if os.path.basename(found.repository) == ".git" else found.top


def belonging(project: Project | None) -> Callable[[str], bool]:
    """Whether a folder is in the project's repository. One that is gone is judged by where it was."""
    if project is None:
        return lambda _: True
    tops = [str(folder) for folder in git.worktrees(project.replace(root=project.top or project.root))]
    inside = tuple(os.path.normcase(os.path.join(top, "")) for top in tops)

    @cache
    def belongs(folder: str) -> bool:
        if not os.path.isabs(folder):
            return False
        if project.top and (found := find(folder)).top:
            return found.repository == project.repository
        return os.path.normcase(os.path.join(os.path.realpath(folder), "")).startswith(inside)

    return belongs
