"""What must be committed beside a change to the sources, when that change is made on a branch and in no checkout."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project
from nosayso.teach import owners
from nosayso.teach.generated import Plan
from nosayso.teach.place import Place


def generated_with(project: Project, files: Mapping[str, bytes]) -> dict[str, bytes | None]:
    """The files that `sync` would change in HEAD plus these; none if it would refuse."""
    try:
        return generated_at(project, "HEAD", files)
    except Problem:
        return {}


def generated_at(project: Project, commit: str, files: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
    with tempfile.TemporaryDirectory(prefix="nosayso-") as scratch:
        top = os.path.join(os.path.realpath(scratch), "tree")
        os.mkdir(top)
        Git(project).aside(top, os.path.join(scratch, "index")).run("read-tree", "--reset", "-u", commit)
        place = Place(Project(os.path.normpath(os.path.join(top, project.folder))))
        try:
            sources, plan = Plan(place), Plan(place)
            for path, data in files.items():
                sources.put(place.real(path), data)
            sources.apply()
            kept = _records(place)
            owners.gather(plan)
            plan.apply()
        except Problem as problem:
            raise Problem(str(problem).replace(os.path.join(place.root, ""), "")) from problem
        kept |= _records(place)
        return {path: Plan(place).read(path) for path in (*kept, *(change.path for change in plan.changes))}


def _records(place: Place) -> set[str]:
    folder = f"{place.ours}/generated"
    return {f"{folder}/{file.name}" for file in Path(place.file(folder)).glob("*")}
