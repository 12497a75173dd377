"""Where files are generated: in a project, or in the home folder for all of a person's projects."""

from __future__ import annotations

import os
from functools import cache

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.policy import SHARED
from nosayso.kernel.project import Project


class Place:
    """Paths are spelled as git spells them, from the root."""

    def __init__(self, project: Project | None = None) -> None:
        """Without a project it is the person's own, where a link may lead anywhere, as into their dotfiles."""
        self.project = project
        self.root = project.root if project else os.path.realpath(os.path.expanduser("~"))
        self.ours = ".nosayso" if project else self.relative(state.config_folder())
        """The folder of the sources and the records."""
        self.shared = f"{self.ours}/{SHARED}"
        """The folder of the team's sources, which are only read. Each gives way to one of ours with its name."""
        self._folders = {"": self.root}
        self.file, self.real = cache(self._file), cache(self._real)

    def _file(self, path: str) -> str:
        return os.path.join(self.root, path)

    def is_shared(self, path: str) -> bool:
        return path.startswith(f"{self.shared}/")

    def relative(self, file: str) -> str:
        """What lies outside the root stays absolute."""
        inside = os.path.join(self.root, "")
        is_inside = os.path.normcase(file).startswith(os.path.normcase(inside))
        return (file[len(inside) :] if is_inside else file).replace(os.sep, "/")

    def _real(self, path: str) -> str:
        """Where a path leads. A repository's links and records are anybody's, so they must keep to the project."""
        folder, name = os.path.split(path)
        if folder not in self._folders:
            self._folders[folder] = os.path.realpath(self.file(folder))
        file = os.path.join(self._folders[folder], name)
        is_folder = name in ("", ".", "..") or (os.name == "nt" and os.path.isdir(file))  # A junction is no `islink`.
        real = self.relative(os.path.realpath(file) if is_folder or os.path.islink(file) else file)
        if self.project and (os.path.isabs(real) or ".git" in real.lower().split("/")):
            raise Problem(f"{path} leads to {real}, which is no file of this project. Put a copy in the link's place.")
        return real
