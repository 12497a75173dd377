"""Offers a change to a repository on a branch of its own. Nothing is merged, and no checkout changes."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git, program
from nosayso.kernel.lean import Record, digest
from nosayso.kernel.phrases import for_others
from nosayso.kernel.process import which
from nosayso.kernel.project import Project

LONGEST = 120
"""Seconds for a push, or for `gh`."""


class Proposal(Record):
    branch: str
    commit: str
    text_file: str
    """Holds the pull request's text."""
    url: str = ""
    """The pull request's, if one was opened."""


def propose(
    project: Project,
    branch: str,
    files: Mapping[str, bytes | None],
    title: str,
    body: str,
    publish: bool = False,
    base: str = "HEAD",
    executable: Collection[str] = (),
) -> Proposal:
    """Commits files, named from the project's root; None removes one. A branch name that is taken gets a number."""
    git = Git(project)
    start = git.commit(base) if project.top else ""
    if not start:
        raise Problem(f"{project.root} has no commit to branch from. Make one first.")
    names = (branch if number == 1 else f"{branch}-{number}" for number in range(1, 1000))
    branch = next(name for name in names if not git.commit(f"refs/heads/{name}"))
    title, body = for_others(title), for_others(body)
    with tempfile.TemporaryDirectory(prefix="nosayso-") as scratch:
        folder = os.path.join(os.path.realpath(scratch), "worktree")
        git.run("worktree", "add", "--quiet", "--no-checkout", "--detach", folder, start)
        try:
            inside = {
                Path(project.root, name).relative_to(project.top).as_posix(): (files[name], name in executable)
                for name in files
            }
            commit = _commit(Git(Project(folder, folder)), inside, f"{title}\n\n{body}")
        finally:
            git.run("worktree", "remove", "--force", folder)
    git.run("branch", "--", branch, commit)
    text_file = project.shared_state("proposals", f"{digest(branch)[:12]}.md")
    state.write(text_file, body.encode(errors="replace"))
    return Proposal(branch, commit, text_file, _publish(project, branch, title, text_file) if publish else "")


def _commit(git: Git, files: Mapping[str, tuple[bytes | None, bool]], message: str) -> str:
    """Nothing is checked out, so a large repository costs no more, and no link in it is followed."""
    git.run("read-tree", "HEAD")
    for name, (content, is_executable) in files.items():
        if content is None:
            git.run("update-index", "--force-remove", "--", name)
        else:
            blob = git.run("hash-object", "-w", "--stdin", f"--path={name}", stdin=content).decode().strip()
            git.run("update-index", "--add", "--cacheinfo", "100755" if is_executable else "100644", blob, name)
    if not git.text("var", "GIT_AUTHOR_IDENT"):
        raise Problem("git does not know who you are. Set `user.name` and `user.email` with `git config`.")
    tree = git.run("write-tree").decode().strip()
    return git.run("commit-tree", tree, "-p", "HEAD", stdin=message.encode(errors="replace")).decode().strip()


def _publish(project: Project, branch: str, title: str, text_file: str) -> str:
    """Pushes as the person would, with their own hooks and credentials."""
    gh = which("gh")
    if not gh:
        raise Problem(f"the branch {branch} is ready, but `gh` is not on PATH. Push it, with {text_file} as the text.")
    push = [program(), "push", "--set-upstream", "origin", branch]
    for command in (push, [gh, "pr", "create", "--head", branch, "--title", title, "--body-file", text_file]):
        try:
            done = subprocess.run(command, cwd=project.top, capture_output=True, check=True, timeout=LONGEST)
        except subprocess.SubprocessError as error:
            cause = os.fsdecode(getattr(error, "stderr", b"") or b"").strip().rpartition("\n")[2] or str(error)
            raise Problem(f"the branch {branch} is ready, but could not be published: {cause}") from error
    return os.fsdecode(done.stdout).strip()
