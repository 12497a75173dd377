"""Whether a project has past sessions, from the first rows of each transcript. Nothing is indexed."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from itertools import islice

from nosayso.harnesses.listing import listing
from nosayso.harnesses.transcript import MISSHAPEN, Reader, readers
from nosayso.harnesses.transcript_rows import Place
from nosayso.kernel.project import Project
from nosayso.learn.index.projects import belonging

FIRST_ROWS = 20


def has_history(project: Project) -> bool:
    """Looks first where the project's name is in the path."""
    found, name, belongs = listing([]), _flat(os.path.basename(project.root)), belonging(project)
    files = sorted(found, key=lambda file: name not in _flat(file))
    return any(belongs(_folder_of(readers()[found[file][0]](file, Place()))) for file in files)


def _folder_of(reader: Reader) -> str:
    """A transcript names it in one of its first rows."""
    with suppress(OSError):
        for row in islice(reader.rows(), FIRST_ROWS):
            with suppress(*MISSHAPEN):
                reader.take(row)
            if reader.place.home:
                break
    return reader.place.home


def _flat(path: str) -> str:
    return re.sub(r"[\W_]+", "-", path.lower())
