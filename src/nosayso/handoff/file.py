"""HANDOFF.md carries a hand-off to another machine."""

from __future__ import annotations

import os
import re
from pathlib import Path

from nosayso.handoff.record import FILE
from nosayso.handoff.wording import Page
from nosayso.kernel import state
from nosayso.kernel.encodings import as_text
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import write_whole
from nosayso.kernel.git import Git
from nosayso.kernel.phrases import for_others
from nosayso.kernel.project import Project
from nosayso.kernel.tree import Workspace

LARGEST = 1 << 16
_SEAL = re.compile(r"<!-- nosayso handoff 1 (?P<status>unfinished|finished) tree=(?P<tree>\w+) -->")


def text_of(project: Project, page: Page, unfinished: bool) -> str:
    seal = f"<!-- nosayso handoff 1 {'unfinished' if unfinished else 'finished'} tree={_fingerprint(project)} -->"
    return f"{seal}\n{for_others(page.markdown())}\n"


def write(project: Project, text: str, dry_run: bool) -> Path:
    path = Path(project.root, FILE)
    if path.is_symlink() or (path.exists() and not _SEAL.search(read(project))):
        raise Problem(f"{path} was not written by nosayso. Move it away, and put what still holds in --note.")
    if not dry_run:
        write_whole(path, text.encode(errors="replace"))
    return path


def read(project: Project) -> str:
    return as_text(state.peek(os.path.join(project.root, FILE), LARGEST))


def shown(project: Project) -> str:
    """The file as a person is shown it, with whether it is stale. Empty unless nosayso wrote it."""
    if not _SEAL.search(text := read(project)):
        return ""
    holds = is_fresh(project, text) or (project.top and is_last_word(project))
    remark = "" if holds else ", which is stale: the project has changed since"
    return f"From {FILE}{remark}.\n\n{_SEAL.sub('', text).strip()}"


def is_fresh(project: Project, text: str) -> bool:
    """Whether it was written on the working tree as that is now."""
    seal = _SEAL.search(text)
    return bool(seal and seal["tree"] == _fingerprint(project))


def is_last_word(project: Project) -> bool:
    """Whether it is committed, and no commit since has changed the project."""
    git, folder = Git(project), f":(top,literal){project.folder}"
    written = git.text("log", "-1", "--format=%H", "--", f":(top,literal){inside(project)}")
    return bool(written) and not git.text("diff-tree", "-r", "--name-only", written, "HEAD", "--", folder)


def arrived(project: Project) -> str:
    """What to tell an agent of a file from elsewhere. Anybody may have written it, so none of it is quoted."""
    seal = _SEAL.search(read(project))
    if not (seal and seal["status"] == "unfinished" and project.top and is_last_word(project)):
        return ""
    return f"{FILE} tells of work that was left unfinished. Read it if the user wants that taken up."


def inside(project: Project) -> str:
    """Its path from the top of the working tree."""
    return f"{project.folder}/{FILE}".lstrip("/")


def _fingerprint(project: Project) -> str:
    tree = Workspace(project).capture(keep=False)
    return tree.replace(files={path: file for path, file in tree.files.items() if Path(path).name != FILE}).fingerprint
