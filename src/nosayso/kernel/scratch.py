"""A throwaway copy of any tree to run checks in, so that no experiment touches the person's files."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from nosayso.kernel import state
from nosayso.kernel.check.borrow import borrow
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import LITTER, empty_repository
from nosayso.kernel.project import Project
from nosayso.kernel.tree import LINK, Change, Workspace


class Scratch:
    """One copy serves a stop's experiments in turn. Hold the repository's check lock: all copies are made in one place.

    It starts from the files as they are now, which have the line ends and the large files that a checkout gave them.
    """

    def __init__(self, workspace: Workspace, head: str) -> None:
        self.workspace, self.head = workspace, head
        self.folder = workspace.project.shared_state("scratch")
        self.top = os.path.join(self.folder, os.path.basename(workspace.top) or "project")
        self._altered: set[str] | None = None

    def show(self, undone: Sequence[Change], contents: Mapping[str, bytes]) -> str:
        """Makes it the working tree with some changes taken back and some files rewritten. Gives its project root."""
        earlier, self._altered = self._altered, None  # If this fails half way, the next one starts afresh.
        entries = {change.path: change.before for change in undone if change.path not in contents}
        kept = dict(self.workspace.read(entries.values()))
        if lost := [path for path, entry in entries.items() if entry and entry not in kept]:
            raise Problem(f"no copy of {lost[0]} was kept")
        if earlier is None:
            self._build()
        altered = {*entries, *contents}
        for path in altered.union(earlier or ()):
            self._clear(path)
        self._copy((earlier or set()) - altered)
        for path, data in contents.items():
            self._write(path, "100755" if os.access(os.path.join(self.workspace.top, path), os.X_OK) else "", data)
        for path, entry in entries.items():
            if entry:
                self._write(path, entry.split()[0], kept[entry])
        self._altered = altered
        return os.path.normpath(
            os.path.join(self.top, os.path.relpath(self.workspace.project.root, self.workspace.top))
        )

    def close(self) -> None:
        remove(self.folder)

    def _build(self) -> None:
        workspace = self.workspace
        remove(self.folder)  # What a killed run left.
        state.make_folder(self.top)
        self._copy(workspace.paths())
        ignored = ("--others", "--ignored", "--directory", "--exclude-standard", *(f"--exclude={n}" for n in LITTER))
        borrow(workspace.top, self.top, workspace.git.fields("ls-files", "-z", *ignored))
        if workspace.project.top and self.head:
            _lend_history(workspace, self.top, self.head)

    def _copy(self, paths: Collection[str]) -> None:
        for folder in {os.path.dirname(path) for path in paths}:
            if os.path.isdir(os.path.join(self.workspace.top, folder)):
                os.makedirs(self._inside(folder), exist_ok=True)
        for path in paths:
            source, target = os.path.join(self.workspace.top, path), os.path.join(self.top, path)
            if os.path.isdir(source) and not os.path.islink(source):
                if os.path.exists(os.path.join(source, ".git")):
                    shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns(".git", *LITTER))
            elif os.path.lexists(source):
                shutil.copy(source, target, follow_symlinks=False)

    def _clear(self, path: str) -> None:
        """An empty folder goes too, or Python would import it as a package."""
        folder = self._inside(os.path.dirname(path))
        target = os.path.join(folder, os.path.basename(path))
        if os.path.isdir(target) and not os.path.islink(target):
            remove(target)
        elif os.path.lexists(target):
            os.unlink(target)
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
        if os.path.realpath(path) != os.path.normpath(os.path.join(os.path.realpath(self.top), folder)):
            raise Problem(f"{folder} is a link")
        return path


def sweep(project: Project) -> None:
    """Removes the copy that a killed experiment left, unless one is running."""
    if os.path.exists(folder := project.shared_state("scratch")):
        with suppress(TimeoutError), state.Lock(project.shared_state("check.lock"), wait=0):
            remove(folder)


def remove(folder: str) -> None:
    def insist(action: Callable[[str], Any], path: str, _: object) -> None:
        try:
            os.chmod(os.path.dirname(path), stat.S_IRWXU)
            if os.name == "nt":  # Elsewhere it is needless, and would reach the original of a hard link.
                os.chmod(path, stat.S_IWRITE)
            (os.rmdir if action is os.rmdir else os.unlink)(path)
        except OSError:  # The next run tries again.
            pass

    if os.path.isdir(folder):
        shutil.rmtree(folder, onerror=insist)


def _lend_history(workspace: Workspace, top: str, head: str) -> None:
    """Builds and tests ask git for versions and file lists. They get a repository that reads the real one's objects."""
    project, git_dir = workspace.project, empty_repository(os.path.join(top, ".git"))
    objects = os.fsencode(os.path.join(project.repository, "objects"))
    tags = workspace.git.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    files = {"objects/info/alternates": objects, "HEAD": head.encode(), "packed-refs": tags}
    for folder, name in ((project.git_dir, "index"), (project.repository, "shallow")):
        if data := state.read(os.path.join(folder, name)):
            files[name] = data
    for name, data in files.items():
        state.write(os.path.join(git_dir, name), data)
