"""The worktree that a loop works in. It is made anew at each start, as all that counts is on the branch."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from nosayso.checks import venvs
from nosayso.checks.borrow import Kind, Lender, carry, is_folder
from nosayso.checks.site import Site
from nosayso.install import site as sites
from nosayso.kernel import process
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import LITTER, Git
from nosayso.kernel.ledger import PERSON, Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.removal import remove
from nosayso.kernel.status import ignored_or_litter
from nosayso.kernel.tree import Tree, Workspace
from nosayso.log import LOOP_RUNS
from nosayso.loop.journal import Loop

PREFIX = "nosayso-loop-"
SETUP_SECONDS, MOST_RUNS = 1800, 200


def new_top(home: Project) -> str:
    """Not in the state folder, where the guard lets no agent write."""
    return os.path.join(os.path.realpath(tempfile.mkdtemp(prefix=PREFIX)), os.path.basename(home.top))


def clear(home: Project, loop: Loop) -> None:
    if os.path.basename(folder := os.path.dirname(loop.top)).startswith(PREFIX):
        keep_runs(home, loop)
        remove(folder)
        remove(_project(home, loop).state())
        Git(home).run("worktree", "remove", "--force", "--force", loop.top, check=False)


def keep_runs(home: Project, loop: Loop) -> None:
    """The ledgers outlive the worktree, for `nosayso log`. Its snapshots do not."""
    for ledger in Ledger.all_of(_project(home, loop)):
        kept = Ledger(home.state(LOOP_RUNS, ledger.name))
        if ledger.name != PERSON and kept.size() != ledger.size():
            shutil.copytree(ledger.folder, kept.folder, ignore=shutil.ignore_patterns("*.json"), dirs_exist_ok=True)
    for old in Ledger.all_of(home, LOOP_RUNS)[MOST_RUNS:]:
        remove(old.folder)


class Worktree:
    def __init__(self, home: Project, loop: Loop) -> None:
        self.home, self.branch = home, loop.ref
        Git(home).run("worktree", "add", "--quiet", "-B", loop.branch, loop.top, loop.tip)
        self.project = _project(home, loop)
        self.git = Git(self.project)
        self._link = Path(loop.top, ".git").read_bytes()
        self._bring_hooks(loop.agent)
        if loop.setup:
            self._set_up(loop.setup)
        else:
            self._borrow()
        self.note_ignored()

    @property
    def environment(self) -> dict[str, str]:
        """An editable install would import the person's checkout, and not the code here."""
        if not any(Path(self.project.root, name).exists() for name in ("pyproject.toml", "setup.py")):
            return {}
        own = filter(os.path.isdir, (os.path.join(self.project.root, "src"), self.project.root))
        return {"PYTHONPATH": os.pathsep.join(filter(None, (*own, os.environ.get("PYTHONPATH"))))}

    def note_ignored(self) -> None:
        """What is ignored now belongs here. Whatever else is ignored later could sway a result and not be kept."""
        self._belongs = ignored_or_litter(self.git)

    def stage(self, tip: str) -> list[str]:
        """All that the agent changed, whatever it did to HEAD or the index. Gives the paths, from the root."""
        self._return_to(tip, "--mixed")
        workspace = Workspace(self.project)
        paths = [change.path for change in workspace.changes(Tree(tip, {}), workspace.capture(keep=False))]
        self.git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=_listed(paths))
        self.restore()
        return [os.path.relpath(Path(self.project.top, path), self.project.root).replace(os.sep, "/") for path in paths]

    def stage_under(self, folders: Sequence[str]) -> None:
        for folder in folders:
            self.git.run("add", "--all", "--", os.path.join(self.project.root, folder), check=False)

    def restore(self) -> None:
        """Makes the files what the index says, and takes away all others."""
        self.git.run("checkout-index", "--all", "--force", "--index")
        self.git.run("clean", "-ffdq", *(f"--exclude={name}" for name in LITTER))
        for path in ignored_or_litter(self.git) - self._belongs:
            if not any(f"{kept}/".startswith(f"{path}/") or path.startswith(f"{kept}/") for kept in self._belongs):
                remove(os.path.join(self.project.top, path))

    def commit(self, tip: str, message: str) -> str:
        """Of the index. The branch does not move until `reset`."""
        tree = self.git.run("write-tree").decode().strip()
        if tree == self.git.text("rev-parse", f"{tip}^{{tree}}"):
            return tip
        return self.git.run("commit-tree", tree, "-p", tip, stdin=message.encode(errors="replace")).decode().strip()

    def reset(self, tip: str) -> None:
        """Puts the branch, the index and the files at a commit."""
        self._return_to(tip, "--hard")
        self.restore()

    def _return_to(self, tip: str, mode: str) -> None:
        """Without its link to the repository, git would look further up, and might find another."""
        link = Path(self.project.top, ".git")
        if not link.is_file() or link.read_bytes() != self._link:
            raise Problem("the agent has cut its worktree off from the repository. `nosayso loop resume` goes on.")
        self.git.run("symbolic-ref", "HEAD", self.branch)
        self.git.run("reset", "--quiet", mode, tip)

    def _bring_hooks(self, agent: str) -> None:
        """Those that git does not hold. The repository's `info/exclude` hides them here too."""
        for site in sites.installed(self.home):
            twin = Path(self.project.root, site.setup.files[site.scope])
            if site.agent == agent and site.scope != "user" and site.path.is_file() and not twin.exists():
                if site.scope == "shared":
                    raise Problem(f"{site.path} is not committed, so the loop would have no hooks. Commit it.")
                twin.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(site.path, twin)

    def _set_up(self, command: str) -> None:
        status, output = process.run(command, self.project.root, os.environ, SETUP_SECONDS, ())
        if status != 0:
            said = output.strip()[-300:] or "it said nothing"
            raise Problem(f"mend --setup, as `{command}` failed in the loop's worktree: {said}")

    def _borrow(self) -> None:
        """Installed packages, and no other ignored file: those may be secrets."""
        origin, top = self.home.top, self.project.top
        lender = Lender(origin, ignored_or_litter(Git(self.home)))
        folders: list[tuple[str, Kind]] = [("", "own")]
        for folder, kind in folders:
            for path, entry, inner in lender.children(folder, kind):
                twin = os.path.join(top, path)
                if is_folder(entry) and (inner == "installed" or (inner == "own" and os.path.isdir(twin))):
                    os.makedirs(twin, exist_ok=True)
                    folders.append((path, inner))
                elif inner == "installed":
                    carry(origin, top, path, entry, inner)
        site = Site(self.project.root, "", self.home.root)
        if (venv := venvs.stand_in(venvs.own(site), site)).startswith(top + os.sep):
            Path(venv, ".gitignore").write_bytes(b"*\n")


def _project(home: Project, loop: Loop) -> Project:
    return Project(os.path.normpath(os.path.join(loop.top, home.folder)), loop.top, configured=True)


def _listed(paths: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
