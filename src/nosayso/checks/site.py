"""The folders of one run of a check."""

from __future__ import annotations

import os
from pathlib import Path

from nosayso.kernel.check import Sandbox
from nosayso.kernel.lean import Record


class Site(Record):
    """Where one run takes place. Paths are absolute, with links resolved."""

    root: str
    dir: str
    origin: str = ""
    """The real project, if `root` is a copy."""
    scratch: str = ""
    sandbox: Sandbox | None = None

    @property
    def cwd(self) -> str:
        return os.path.normpath(os.path.join(self.root, self.dir))

    @property
    def reports(self) -> str:
        return os.path.join(self.scratch, "reports")

    @property
    def enter(self) -> tuple[str, ...]:
        return self.sandbox.enter if self.sandbox else ()

    def upward(self, top: str = "") -> list[str]:
        """The check's folder and those above it, as far as the root or the same in another tree."""
        return [str(Path(top or self.root, folder)) for folder in (Path(self.dir), *Path(self.dir).parents)]

    def relative(self, path: str) -> str:
        """A path as a runner gave it, from the root."""
        full = os.path.normpath(os.path.join(self.cwd, path))
        full = full if full.startswith(self.root + os.sep) else os.path.realpath(full)
        inside = (full + os.sep).startswith(self.root + os.sep)
        return (full[len(self.root) + 1 :] or "." if inside else path).replace(os.sep, "/")
