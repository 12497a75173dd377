"""What `nosayso check` needs when it is one of git's own hooks."""

from __future__ import annotations

import os
import re
import sys

from nosayso.kernel.git import Git
from nosayso.kernel.project import Project


def leave_pre_commit() -> None:
    """pre-commit activates the environment that it made for us, whose `python` has none of the project's packages."""
    if not (os.environ.get("PRE_COMMIT") and os.path.basename(sys.prefix).startswith("py_env")):
        return
    own = os.path.realpath(sys.prefix)
    folders = [folder for folder in os.get_exec_path() if os.path.realpath(os.path.dirname(folder)) != own]
    os.environ["PATH"] = os.pathsep.join(folders)
    os.environ.pop("VIRTUAL_ENV", None)
    # It overwrote the person's own VIRTUAL_ENV, which PATH still shows.
    prefixes = (os.path.dirname(folder) for folder in folders if os.path.isabs(folder))
    if theirs := next((prefix for prefix in prefixes if os.path.isfile(os.path.join(prefix, "pyvenv.cfg"))), ""):
        os.environ["VIRTUAL_ENV"] = theirs


def without_comments(project: Project, message: str) -> str:
    """A commit-msg hook gets the editor's whole file, and after `git commit -v` the diff below a scissors line."""
    above = re.split(r"(?m)^\S+ -{24} >8 -{24}", message, maxsplit=1)[0].encode(errors="replace")
    return Git(project).run("stripspace", "--strip-comments", stdin=above).decode()
