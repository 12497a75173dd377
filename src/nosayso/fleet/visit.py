"""One repository's trouble is its own row, and never the end of a report."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TypeVar

from nosayso.fleet.registry import Member
from nosayso.install.checkout import git_of
from nosayso.kernel import git, project
from nosayso.kernel.errors import Problem
from nosayso.kernel.project import Project

Row = TypeVar("Row")
PATIENCE = 10.0
"""Seconds for git to give its first answer, and any answer that `status` needs."""


def visit(member: Member, work: Callable[[Project], Row], failed: Callable[[str], Row], quick: bool = False) -> Row:
    """What `work` makes of the project, or what `failed` makes of the cause and the advice."""
    usual = git.patience.get()
    git.patience.set(PATIENCE)
    try:
        found = _opened(member)
        git.patience.set(PATIENCE if quick else usual)
        return work(found)
    except Problem as problem:
        return failed(_advised(str(problem)))
    except OSError as error:
        return failed(f"{error}. Mend that, or run `nosayso fleet remove {member.name}`.")
    except Exception as error:
        return failed(f"nosayso failed on it ({error!r}). That is a bug. Please report it.")
    finally:
        git.patience.set(usual)


def _opened(member: Member) -> Project:
    leave = f"run `nosayso fleet remove {member.name}`"
    if not os.path.isdir(member.path):
        raise Problem(f"{member.path} is gone. If it has moved, run `nosayso fleet add` there; if not, {leave}.")
    os.listdir(member.path)  # Says so if it cannot be read.
    found = project.find(member.path)
    if not found.top or found.root != os.path.realpath(member.path):
        raise Problem(f"{member.path} is not a git repository. Run `git init` there, or {leave}.")
    if not git_of(found).commit("HEAD"):
        git.Git(found).run("status", "--short", "--untracked-files=no")  # Fails in git's own words if it is damaged.
        raise Problem(f"{member.path} has no commit. Make one.")
    return found


def _advised(cause: str) -> str:
    return f"{cause.rstrip('.')}. See what `git status` says there." if cause.startswith("`git ") else cause
