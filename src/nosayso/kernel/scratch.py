"""A throwaway copy of any tree to run checks in, so that no experiment touches the person's files."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from nosayso.kernel import state
from nosayso.kernel.check.borrow import borrow
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import LITTER, empty_repository
from nosayso.kernel.tree import LINK, REPOSITORY, Change, Tree, Workspace


@contextmanager
def scratch_copy(workspace: Workspace, tree: Tree, now: Tree) -> Iterator[str]:
    """Yields the copy's project root. Hold the repository's check lock: all copies are made in one place.

    It starts from the files as they are `now`, which have the line ends and the large files that a checkout gave them.
    """
    project = workspace.project
    folder = project.shared_state("scratch")
    remove(folder)  # What a killed run left.
    top = os.path.join(folder, os.path.basename(workspace.top) or "project")
    try:
        state.make_folder(top)
        changes = workspace.changes(now, tree)
        _copy_files(workspace, top, {change.path for change in changes})
        for change in changes:
            _restore(workspace, top, change)
        ignored = ("--others", "--ignored", "--directory", "--exclude-standard", *(f"--exclude={n}" for n in LITTER))
        borrow(workspace.top, top, workspace.git.fields("ls-files", "-z", *ignored))
        if project.top and tree.head:
            _lend_history(workspace, top, tree.head)
        yield os.path.normpath(os.path.join(top, os.path.relpath(project.root, workspace.top)))
    finally:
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


def _copy_files(workspace: Workspace, top: str, left_out: set[str]) -> None:
    paths = [path for path in workspace.paths() if path not in left_out]
    for folder in {os.path.dirname(path) for path in paths}:
        os.makedirs(os.path.join(top, folder), exist_ok=True)
    for path in paths:
        source, target = os.path.join(workspace.top, path), os.path.join(top, path)
        if os.path.isdir(source) and not os.path.islink(source):
            if os.path.exists(os.path.join(source, ".git")):
                shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns(".git", *LITTER))
        elif os.path.lexists(source):
            shutil.copy(source, target, follow_symlinks=False)


def _restore(workspace: Workspace, top: str, change: Change) -> None:
    if not change.after:
        return
    mode, target = change.after.split()[0], os.path.join(top, change.path)
    data = None if mode == REPOSITORY else workspace.read(change.after)
    if data is None:
        raise Problem(f"no copy of {change.path} was kept")
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if mode == LINK and os.name != "nt":
        os.symlink(data, os.fsencode(target))  # The project's own link.
    else:
        with open(target, "xb") as file:
            file.write(data)
        os.chmod(target, 0o755 if mode == "100755" else 0o644)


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
