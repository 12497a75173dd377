"""Asks git, without writing to the repository and without running any program that its config names."""

from __future__ import annotations

import os
import sys
from contextvars import ContextVar

from nosayso.kernel import state
from nosayso.kernel.errors import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from nosayso.kernel.project import Project

LITTER = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".venv", "node_modules", ".DS_Store")
"""Not part of anybody's work, even where no .gitignore says so."""
TRUNKS = ("main", "master", "trunk", "develop")
"""What a repository's main branch may be called, the likeliest first."""

MISSING = "git is not on PATH. Install it."
patience = ContextVar("patience", default=300.0)
"""Seconds for one command."""
_SETTINGS = {
    "nosayso.heard": "true",
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
}
_NO_FILTER = {"clean": "", "smudge": "", "process": "", "required": "false"}
# A split index would put its other half in the repository.
_PLAIN_INDEX = ("core.splitIndex", "core.sparseCheckout", "core.ignoreStat", "core.untrackedCache", "index.sparse")
# Set when we run inside one of git's own hooks, for a repository or an index that may not be ours.
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class Git:
    """A folder outside git gets an empty repository in the state folder, so that it needs no code of its own."""

    def __init__(self, project: Project) -> None:
        self.top = project.top or project.root
        self._env = {name: value for name, value in os.environ.items() if name not in _REDIRECTIONS}
        self._env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        if not project.top:
            self._env |= {"GIT_DIR": empty_repository(project.state("git")), "GIT_WORK_TREE": self.top}
        self._settings = dict(_SETTINGS)
        keys = self.fields("config", "-z", "--name-only", "--get-regexp", r"^(filter|nosayso)\.", check=False)
        if "nosayso.heard" not in keys:
            self.run("config", "--list")  # Fails in git's own words if the config is what is wrong.
            raise Problem("this git ignores the settings that keep it from running programs. Install 2.31 or later.")
        for key in (key for key in keys if key.startswith("filter.")):
            self._settings |= {f"{key.rpartition('.')[0]}.{name}": value for name, value in _NO_FILTER.items()}

    def environment(self) -> dict[str, str]:
        """What keeps a git command to this repository, and from running programs."""
        env, given = dict(self._env), int(self._env.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(self._settings.items(), given):  # Unlike -c, this takes any name.
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        env["GIT_CONFIG_COUNT"] = str(given + len(self._settings))
        return env

    def run(self, *arguments: str, check: bool = True, stdin: bytes = b"") -> bytes:
        """The output. Without `check`, a command that fails gives none."""
        import subprocess

        env, seconds = self.environment(), patience.get()
        try:
            done = subprocess.run(
                [program(), "-C", self.top, *arguments], env=env, input=stdin, capture_output=True, timeout=seconds
            )
        except subprocess.TimeoutExpired as error:
            raise Problem(f"`git {arguments[0]}` took over {seconds:g} s in {self.top}.") from error
        except FileNotFoundError as error:
            raise Problem(MISSING) from error
        if done.returncode and check:
            complaint = os.fsdecode(done.stderr).strip().partition("\n")[0]
            raise Problem(f"`git {arguments[0]}` failed in {self.top}: {complaint}")
        return b"" if done.returncode else done.stdout

    def aside(self, top: str, index: str) -> Git:
        """The same repository and config, with a working folder and an index of our own."""
        twin, git_dir = object.__new__(Git), self.text("rev-parse", "--absolute-git-dir")
        twin.top, twin._env = top, self._env | {"GIT_DIR": git_dir, "GIT_WORK_TREE": top, "GIT_INDEX_FILE": index}
        twin._settings = self._settings | dict.fromkeys(_PLAIN_INDEX, "false")
        return twin

    def text(self, *arguments: str) -> str:
        """The answer to a question that may have none."""
        return os.fsdecode(self.run(*arguments, check=False)).strip()

    def fields(self, *arguments: str, check: bool = True) -> list[str]:
        """The output of a command given `-z`."""
        return os.fsdecode(self.run(*arguments, check=check)).split("\0")[:-1]

    def commit(self, name: str) -> str:
        """The id of the commit of this name; empty if there is none."""
        return self.text("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def program() -> str:
    """Windows looks for a program in the working folder first, where a repository could have put its own."""
    if sys.platform != "win32":
        return "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if os.path.isfile(path := os.path.join(folder, "git.exe")):
            return path
    raise Problem(MISSING)


def empty_repository(folder: str) -> str:
    if not os.path.exists(os.path.join(folder, "HEAD")):
        for name in ("objects", "refs"):
            state.make_folder(os.path.join(folder, name))
        state.write(os.path.join(folder, "info", "exclude"), "\n".join(LITTER).encode())
        state.write(os.path.join(folder, "HEAD"), b"ref: refs/heads/main\n")
    return folder


def is_merging(project: Project) -> bool:
    """Whether a merge, a rebase or the like has stopped half way."""
    marks = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
    return bool(project.top) and any(os.path.exists(os.path.join(project.git_dir, mark)) for mark in marks)


def worktrees(project: Project) -> list[Path]:
    """The project's folder in each checkout of the repository, the main one first."""
    from pathlib import Path

    if not project.top:
        return [Path(project.root)]
    common = Path(project.repository)
    linked = [file.parent / os.fsdecode(file.read_bytes()).strip() for file in common.glob("worktrees/*/gitdir")]
    tops = [common.parent if common.name == ".git" else Path(project.top), *(path.resolve().parent for path in linked)]
    return [top / Path(project.root).relative_to(project.top) for top in dict.fromkeys(tops)]
