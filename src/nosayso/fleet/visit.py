"""One repository's trouble is its own row, and never the end of a report."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable
from typing import TypeVar

from nosayso.fleet.registry import Member
from nosayso.install.checkout import git_of
from nosayso.kernel import git, project
from nosayso.kernel.errors import Problem
from nosayso.kernel.phrases import tilde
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
        return failed(f"{error}. Mend that, or {_leave(member)}.")
    except Exception as error:
        return failed(f"nosayso failed on it ({error!r}). That is a bug. Please report it.")
    finally:
        git.patience.set(usual)


def _opened(member: Member) -> Project:
    leave, shown = _leave(member), tilde(member.path)
    if not os.path.isdir(member.path):
        raise Problem(
            f"{shown} is gone. If it has moved, run `nosayso fleet add` there. If renamed or deleted, {leave}."
        )
    os.listdir(member.path)  # Says so if it cannot be read.
    found = project.find(member.path)
    if not found.top or found.root != os.path.realpath(member.path):
        raise Problem(f"{shown} is not a git repository. Run `git init` there, or {leave}.")
    if not git_of(found).commit("HEAD"):
        git.Git(found).run("status", "--short", "--untracked-files=no")  # Fails in git's own words if it is damaged.
        raise Problem(f"{shown} has no commit. Make one.")
    return found


def _leave(member: Member) -> str:
    return f"run `nosayso fleet remove {shlex.quote(member.name)}`"


def _advised(cause: str) -> str:
    return f"{cause.rstrip('.')}. See what `git status` says there." if cause.startswith("`git ") else cause
