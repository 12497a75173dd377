"""Whether a project has past sessions, found out too quickly to be noticed. Nothing is indexed."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress

from nosayso.harnesses.listing import listing
from nosayso.harnesses.transcript import readers
from nosayso.harnesses.transcript_rows import Place
from nosayso.kernel.project import Project
from nosayso.learn.index.projects import belonging

PATIENCE = 0.1
"""Seconds."""


def has_history(project: Project) -> bool:
    """Looks first where the project's name is in the path, then at the newest."""
    found, name = listing([]), _flat(os.path.basename(project.root))
    if not found:
        return False
    belongs, deadline = belonging(project), time.monotonic() + PATIENCE
    for file in sorted(found, key=lambda file: (name not in _flat(file), -int(found[file][1].split()[1]))):
        place = Place()
        with suppress(OSError):
            next(readers()[found[file][0]](file, place).read(), None)
        if belongs(place.home):
            return True
        if time.monotonic() > deadline:
            break
    return False


def _flat(path: str) -> str:
    return re.sub(r"[\W_]+", "-", path.lower())
