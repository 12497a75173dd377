"""Removes what tests and builds have left, which may be read-only."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress
from typing import Any


def remove(path: str) -> None:
    """A file, a link or a folder, whatever its modes. What cannot be removed stays."""

    def insist(action: Callable[..., Any], inner: str, _: object) -> None:
        with suppress(OSError):
            os.chmod(os.path.dirname(inner), stat.S_IRWXU)
            if action in (os.open, os.scandir):  # A folder that may not be read.
                os.chmod(inner, stat.S_IRWXU)
                for name in os.listdir(inner):
                    remove(os.path.join(inner, name))
                action = os.rmdir
            if os.name == "nt":
                os.chmod(inner, stat.S_IWRITE)
            (os.rmdir if action is os.rmdir else os.unlink)(inner)

    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, onerror=insist)
    elif os.path.lexists(path):
        try:
            os.unlink(path)
        except OSError:
            insist(os.unlink, path, None)
