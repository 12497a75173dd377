"""A copy of any tree to run checks in, so that no experiment touches the person's files."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from nosayso.checks import waiting
from nosayso.checks.mirror import Mirror
from nosayso.kernel import prune, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import empty_repository
from nosayso.kernel.project import Project, find
from nosayso.kernel.removal import remove
from nosayso.kernel.tree import LINK, Change, Workspace


class Scratch:
    """One copy serves a working tree's experiments in turn, stop after stop. Hold the repository's check lock.

    It starts from the files as they are now, which have the line ends and the large files that a checkout gave them.
    """

    def __init__(self, workspace: Workspace, head: str, seconds: float = math.inf) -> None:
        """What is not copied within `seconds` is left for the next user."""
        self.workspace, self.head, self.seconds = workspace, head, seconds
        self.folder = os.path.realpath(workspace.project.state("copy"))
        self.top = os.path.join(self.folder, "tree", os.path.basename(workspace.top) or "project")
        self._mirror: Mirror | None = None

    def show(self, undone: Sequence[Change], contents: Mapping[str, bytes]) -> str:
        """Makes it the working tree with some changes taken back and some files rewritten. Gives its project root."""
        entries = {change.path: change.before for change in undone if change.path not in contents}
        kept = dict(self.workspace.read(entries.values()))
        if lost := [path for path, entry in entries.items() if entry and entry not in kept]:
            raise Problem(f"no copy of {lost[0]} was kept")
        mirror, self._mirror = self._mirror or self._open(), None  # If this fails half way, the copy is not kept.
        self._clear_around()
        with waiting.shown("copying the project, to try it without the change"):
            mirror.renew(self.seconds)
        self._mirror = mirror
        if not mirror.is_whole:
            raise Problem(f"copying the project takes over {self.seconds:g} s, and goes on next time")
        for name, data in self._history.items():
            state.write(os.path.join(empty_repository(os.path.join(self.top, ".git")), name), data)
        for path in (*entries, *contents):
            self._clear(path)
        for path, data in contents.items():
            self._write(path, "100755" if os.access(os.path.join(self.workspace.top, path), os.X_OK) else "", data)
        for path, entry in entries.items():
            if entry:
                self._write(path, entry.split()[0], kept[entry])
        return os.path.normpath(
            os.path.join(self.top, os.path.relpath(self.workspace.project.root, self.workspace.top))
        )

    def close(self) -> None:
        project, mirror, self._mirror = self.workspace.project, self._mirror, None
        with suppress(OSError, Problem):
            if mirror and not os.path.islink(self.top):
                self._clear_around()
                if prune.keep_copy(project, mirror.shelve()):
                    os.unlink(_mark(project))
        if _discard(project):
            prune.empty_trash()

    def _open(self) -> Mirror:
        project = self.workspace.project
        _discard(project)
        state.write(_mark(project), os.fsencode(self.folder))
        prune.keep_copy(project, 0)
        return Mirror(self.workspace.git, self.top, os.path.join(self.folder, "stamps"))

    def _clear_around(self) -> None:
        """A test may write to the folder above its project."""
        state.make_folder(above := os.path.dirname(self.top))
        for name in set(os.listdir(above)) - {os.path.basename(self.top)}:
            remove(os.path.join(above, name))

    @cached_property
    def _history(self) -> dict[str, bytes]:
        """Builds and tests ask git for versions and file lists. These files make a repository on the real objects."""
        project = self.workspace.project
        if not (project.top and self.head):
            return {}
        objects = os.fsencode(os.path.join(project.repository, "objects"))
        tags = self.workspace.git.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        files = {"objects/info/alternates": objects, "HEAD": self.head.encode(), "packed-refs": tags}
        for folder, name in ((project.git_dir, "index"), (project.repository, "shallow")):
            if data := state.read(os.path.join(folder, name)):
                files[name] = data
        return files

    def _clear(self, path: str) -> None:
        """An empty folder goes too, or Python would import it as a package."""
        folder = self._inside(os.path.dirname(path))
        remove(os.path.join(folder, os.path.basename(path)))
        while len(folder) > len(self.top) and os.path.isdir(folder) and not os.listdir(folder):
            os.rmdir(folder)
            folder = os.path.dirname(folder)

    def _write(self, path: str, mode: str, data: bytes) -> None:
        os.makedirs(folder := self._inside(os.path.dirname(path)), exist_ok=True)
        target = os.path.join(folder, os.path.basename(path))
        if mode == LINK and os.name != "nt":
            os.symlink(data, os.fsencode(target))  # The project's own link.
        else:
            with open(target, "xb") as file:
                file.write(data)
            os.chmod(target, 0o755 if mode == "100755" else 0o644)

    def _inside(self, folder: str) -> str:
        """A link of the project's must not lead a write out of the copy."""
        path = os.path.normpath(os.path.join(self.top, folder))
        if Path(path).resolve() != Path(self.top).resolve() / folder:  # On Windows, whatever the letter case.
            raise Problem(f"{folder} is a link")
        return path


def sweep(root: str) -> None:
    """Has the copy that a killed experiment left removed in the background, unless one is running."""
    if os.path.exists(_mark(project := find(root))):
        with suppress(TimeoutError), state.Lock(project.shared_state("check.lock"), wait=0):
            _discard(project)
            prune.empty_trash()


def _mark(project: Project) -> str:
    """This file names the copy that is in use, or that was when its user died."""
    return project.shared_state("scratch")


def _discard(project: Project) -> bool:
    """Moves the marked copy to the trash. Gives whether there was one, and it is out of the way."""
    if not os.path.isfile(mark := _mark(project)):
        return False
    folder = os.fsdecode(state.read(mark) or b"")
    if os.path.dirname(os.path.dirname(folder)) == os.path.realpath(state.folder("projects")):
        try:
            prune.throw_away(folder)
        except OSError:  # Windows moves nothing that is open, and the next user must not trust what stays.
            remove(os.path.join(folder, "stamps"))
            return False
    os.unlink(mark)
    return True
