"""Which project a folder belongs to, where its state lives, and which of its commands the person trusts."""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.lean import Record, digest, to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from nosayso.kernel.check import Check

CONFIG, SCHEMA = ".nosayso/config.toml", ".nosayso/config.schema.json"


class Project(Record):
    root: str
    """The folder with the nearest config; without one, the top of the working tree, or else the folder asked about."""
    top: str = ""
    """The top of git's working tree; empty outside git."""
    configured: bool = False

    @property
    def bounded(self) -> bool:
        """False for any folder at all, which may be the whole of a home folder."""
        return bool(self.top or self.configured)

    @property
    def folder(self) -> str:
        """The root as git spells it, from the top."""
        return self.root[len(self.top or self.root) :].replace(os.sep, "/").strip("/")

    @property
    def prefix(self) -> str:
        """What git's paths to the project's files begin with."""
        return f"{self.folder}/".lstrip("/")

    @property
    def config(self) -> str:
        return os.path.join(self.root, *CONFIG.split("/"))

    @property
    def git_dir(self) -> str:
        """Git's folder for this working tree. In a linked worktree or a submodule, `.git` is a file that names it."""
        path = os.path.join(self.top, ".git")
        return path if os.path.isdir(path) else _follow(path, prefix="gitdir:")

    @property
    def repository(self) -> str:
        """What all the worktrees of a repository have in common."""
        if not self.top:
            return self.root
        return _follow(os.path.join(self.git_dir, "commondir")) or self.git_dir

    def state(self, *parts: str) -> str:
        """A path in the state of this working tree."""
        return state.folder("projects", digest(os.path.normcase(self.root))[:16], *parts)

    def shared_state(self, *parts: str) -> str:
        """A path in the state that the repository's worktrees share."""
        return state.folder("repositories", digest(os.path.normcase(self.repository))[:16], *parts)

    def relative(self, path: str) -> str | None:
        """An absolute path as git spells it, from the root; None if it lies outside the project."""
        real, inside = os.path.realpath(path), os.path.join(self.root, "")
        if not os.path.normcase(os.path.join(real, "")).startswith(os.path.normcase(inside)):
            return None
        return real[len(inside) :].replace(os.sep, "/")

    @property
    def trust_file(self) -> str:
        return self.shared_state("trust.json")

    def trust(self, checks: Iterable[Check]) -> None:
        """Lets hooks run these commands, in any worktree of the repository."""
        with state.Lock(self.shared_state("trust.lock")):
            known = state.load(self.trust_file).get("commands", [])
            state.save(self.trust_file, {"commands": sorted({*known, *map(self._seal, checks)})})

    def trusts(self, check: Check) -> bool:
        return self._seal(check) in state.load(self.trust_file).get("commands", [])

    def _seal(self, check: Check) -> str:
        place = self.root[len(self.top or self.root) :]
        return digest(to_json([place, check.dir, check.run, check.affected, check.by]))


def find(start: str) -> Project:
    """Walks up from a folder. A config above the top of the working tree belongs to some other project."""
    start = folder = os.path.realpath(start)
    root = ""
    while True:
        if not root and os.path.exists(os.path.join(folder, CONFIG)):
            root = folder
        if os.path.exists(os.path.join(folder, ".git")):
            return Project(root or folder, folder, bool(root))
        folder, name = os.path.split(folder)
        if not name:
            return Project(root or start, "", bool(root))


def _follow(file: str, prefix: str = "") -> str:
    target = os.fsdecode(state.read(file) or b"").removeprefix(prefix).strip()
    return target and os.path.realpath(os.path.join(os.path.dirname(file), target))
