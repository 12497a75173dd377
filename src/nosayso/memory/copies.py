"""The local copy of a bundle's repository. Nothing that comes from the remote is run, and nothing is pushed.

Links arrive as plain files and submodules as empty folders, and `Git` keeps hooks and filters off.
"""

from __future__ import annotations

import os
import time
from pathlib import Path

from nosayso.kernel import clock, process, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git, program
from nosayso.kernel.lean import digest
from nosayso.kernel.project import Project
from nosayso.kernel.prune import DAY
from nosayso.kernel.redact import redact
from nosayso.kernel.removal import remove
from nosayso.memory.registry import Source

UNUSED_DAYS = 180
_UNATTENDED = {
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_CLONE = ("clone", "--quiet", "--no-checkout", "--no-local", "--template=", "--origin=origin")
_FETCH = ("-c", "gc.autoDetach=false", "fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules")


class Diverged(Problem):
    """The remote answers, but the copy cannot be fast-forwarded to it."""


def repository(folder: str) -> Git | None:
    """Only if the folder is its top. Git would otherwise go on to one above, such as a home folder's."""
    if not os.path.exists(os.path.join(folder, ".git")):
        return None
    git = Git(Project(folder, folder))
    top = git.text("rev-parse", "--show-toplevel")
    return git if top and os.path.samefile(top, folder) else None


def has_remote(source: Source) -> bool:
    git = repository(source.checkout) if source.checkout and not source.url else None
    return bool(source.url or (git and git.commit("@{upstream}")))


def update(source: Source, deadline: float, reset: bool = False) -> None:
    """After a failure or a kill, the last copy is still there."""
    lock = state.data_folder("copies", f"{digest(source.checkout)[:16]}.lock")
    with state.Lock(lock, wait=deadline - time.monotonic()):
        git, is_ours = repository(source.checkout), source.tier != "personal"
        if git and is_ours:
            _restore(git, git.commit("HEAD"))
        if git and not (reset and is_ours):
            fetch(git, deadline)
        elif is_ours or not os.path.lexists(os.path.join(source.checkout, ".git")):
            git = _clone(source, f"{source.checkout}.draft-nosayso", deadline)
        else:
            raise Problem(f"git cannot read {source.checkout}. Run `git status` there.")
        (_follow if is_ours else _merge)(git)


def prune() -> None:
    """Removes the copies that have long gone without an update, each of which renews the time of git's folder."""
    for git_folder in Path(state.data_folder("copies")).glob("*/.git"):
        if clock.steady() - git_folder.stat().st_mtime > UNUSED_DAYS * DAY:
            remove(str(git_folder.parent))


def commit(source: Source, names: list[str], message: str) -> None:
    """Commits these of a personal bundle's files and no others, if it is in git."""
    if git := repository(source.checkout):
        paths = list(filter(os.path.exists, (os.path.join(source.folder, name) for name in names)))
        git.run("add", "--", *paths)
        git.run("commit", "--quiet", f"--message={message}", "--", *paths)


def cloned(url: str, folder: str, deadline: float, *options: str) -> Git:
    """With nothing checked out. The address must be one that `registry_files.address` has given."""
    state.make_folder(folder)
    git = Git(Project(folder, folder))
    _remotely(git, (*_CLONE, "-c", "core.symlinks=false", *options, "--", url, "."), deadline)
    return git


def fetch(git: Git, deadline: float, *options: str) -> None:
    _remotely(git, (*_FETCH, *options), deadline)


def _clone(source: Source, draft: str, deadline: float) -> Git:
    """Git's folder takes its place last. No file that is there already is overwritten."""
    remove(draft)
    try:
        options = [f"--branch={source.branch}"] if source.branch else []
        if source.tier != "personal":  # The person's own `core.hooksPath` may name a folder of the working tree.
            options += ["-c", f"core.hooksPath={os.devnull}"]
        git = cloned(source.url, draft, deadline, *options)
        state.make_folder(source.checkout)
        if git.commit("HEAD"):
            there = git.aside(source.checkout, os.path.join(draft, ".git", "index"))
            there.run("read-tree", "HEAD")
            there.run("checkout-index", "--all", "--quiet", check=False)
        remove(os.path.join(source.checkout, ".git"))
        os.rename(os.path.join(draft, ".git"), os.path.join(source.checkout, ".git"))
    finally:
        remove(draft)
    return Git(Project(source.checkout, source.checkout))


def _remotely(git: Git, arguments: tuple[str, ...], deadline: float) -> None:
    """With no terminal, so ssh cannot ask either. With no shell, as cmd.exe would run a `git.bat` of the copy's."""
    env = git.environment() | _UNATTENDED
    status, output = process.call([program(), *arguments], git.top, env, deadline - time.monotonic())
    if status != 0:
        complaint = output.strip().partition("\n")[0].removeprefix("fatal: ")
        raise Problem("no answer within the time limit" if status is None else redact(complaint))


def _follow(git: Git) -> None:
    head, upstream = git.commit("HEAD"), _upstream(git)
    if head and not (upstream and git.text("merge-base", head, upstream) == head):
        raise Diverged("its history was rewritten. If that was meant, run `nosayso memory sync --reset`.")
    _restore(git, upstream)


def _restore(git: Git, head: str) -> None:
    """Our lock is held, so any of git's own was left by a kill."""
    for pattern in ("*.lock", "refs/**/*.lock"):
        for lock in Path(git.top, ".git").glob(pattern):
            lock.unlink()
    if head:
        git.run("reset", "--quiet", "--hard", "--no-recurse-submodules", head)
    git.run("clean", "-ffdxq")


def _merge(git: Git) -> None:
    """The person's own commits and edits are never lost."""
    try:
        if upstream := _upstream(git):
            git.run("merge", "--quiet", "--ff-only", "--no-autostash", upstream)
    except Problem as problem:
        raise Diverged(f"it cannot be fast-forwarded. Run `git pull` in {git.top}.") from problem


def _upstream(git: Git) -> str:
    """`@{upstream}` has no meaning in the clone of an empty repository."""
    return git.commit("@{upstream}") or git.commit(f"refs/remotes/origin/{git.text('branch', '--show-current')}")
