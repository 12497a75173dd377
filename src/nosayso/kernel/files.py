"""Writing in a person's own folders, where a file has the usual permissions and a link may lead anywhere."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from nosayso.kernel.errors import Problem
from nosayso.kernel.project import Project
from nosayso.kernel.state import DRAFT, replace, sweep

_sweep_once = cache(sweep)


def write_whole(file: str | Path, data: bytes, mode: int = 0o666) -> None:
    """Or not at all. A file that is there keeps its own mode, and a link is replaced and not followed."""
    _sweep_once(os.path.dirname(os.path.abspath(file)))
    draft = f"{file}.{os.urandom(4).hex()}{DRAFT}"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            with suppress(FileNotFoundError):
                os.chmod(draft, os.stat(file).st_mode)
            stream.write(data)
        replace(draft, file)
    except BaseException:
        with suppress(FileNotFoundError):
            os.chmod(draft, 0o600)  # Windows deletes no read-only file.
            os.unlink(draft)
        raise


def inside(project: Project, path: str | Path) -> Path:
    """A path from the project's root. A cloned repository's links must not lead a write anywhere else."""
    full = Path(project.root, path)
    if project.relative(str(full)) is None:
        raise Problem(f"{path} is a link that leads out of the project. Make it a folder.")
    return full
