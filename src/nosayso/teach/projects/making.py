"""Makes a project in a draft folder, which is moved into place once it is whole."""

from __future__ import annotations

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from nosayso.install import first_config, health
from nosayso.install.detect import detect
from nosayso.kernel import project as projects
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project
from nosayso.kernel.removal import remove
from nosayso.teach import owners
from nosayso.teach.generated import Plan
from nosayso.teach.place import Place
from nosayso.teach.skills.skill import File


@dataclass(frozen=True)
class Made:
    files: list[str]
    checks: list[Check]
    own_repository: bool
    """False inside another repository, whose history is left alone."""
    committed: bool


def make(files: dict[str, File], folder: Path, dry_run: bool) -> Made:
    """`folder` is absolute, and may be there if it is empty or a fresh clone."""
    if os.path.lexists(folder) and (not folder.is_dir() or set(os.listdir(folder)) - {".git"}):
        raise Problem(f"{folder} is there already, and nothing is written over. Name a new or empty folder.")
    is_alone = not projects.find(str(folder)).top
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise Problem(f"{nearest} is not a folder that you can write in. Name another.")
    with tempfile.TemporaryDirectory(".tmp", "nosayso-", None if dry_run else nearest) as scratch, health.uncached():
        draft = Path(scratch, "project").resolve()
        project = Project(str(draft), str(draft), configured=True)
        try:
            _write(files, draft)
            Git(project).run("init", "--quiet")
            checks = _set_up(project)
        except (Problem, OSError) as error:
            cause = str(error).replace(f"{draft}{os.sep}", "").rstrip(".")
            raise Problem(f"{cause}. Nothing was made.") from error
        committed = is_alone and not dry_run and _commit(project)
        paths = sorted(path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
        if not is_alone:
            remove(str(draft / ".git"))
        if not dry_run:
            _move(draft, folder)
    if is_alone and not dry_run:  # Trust goes by path, and an earlier project may have stood here.
        remove(projects.find(str(folder)).trust_file)
    return Made([path for path in paths if not path.startswith(".git/")], checks, is_alone, committed)


def _write(files: dict[str, File], draft: Path) -> None:
    for path, file in files.items():
        (draft / path).parent.mkdir(parents=True, exist_ok=True)
        (draft / path).touch(0o777 if file.executable else 0o666, exist_ok=False)
        (draft / path).write_bytes(file.data)


def _set_up(project: Project) -> list[Check]:
    """The config, unless the template has one, and each agent's instruction files."""
    config = Path(project.config)
    if not config.exists():
        config.parent.mkdir(exist_ok=True)
        config.write_bytes(first_config.text(detect(project.root)).encode())
    checks, plan = health.checks_of(project), Plan(Place(project))
    owners.gather(plan)
    if plan.conflicts:
        raise Problem(plan.conflicts[0].finding().message)
    plan.apply()
    return checks


def _commit(project: Project) -> bool:
    """It is left to the person if git does not know who they are, or cannot sign for them."""
    git = Git(project)
    git.run("add", "--all")
    git.run("commit", "--quiet", "--message", "Start the project", check=False)
    return bool(git.commit("HEAD"))


def _move(draft: Path, folder: Path) -> None:
    """A folder that is there stays itself, since a shell may be in it."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(folder)
        return
    moved = []
    try:
        for path in list(draft.iterdir()):
            moved.append(path.rename(folder / path.name))
    except BaseException:
        for path in moved:
            remove(str(path))
        raise
