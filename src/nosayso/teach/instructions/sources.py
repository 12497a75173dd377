"""The files that people write."""

from __future__ import annotations

import os
from typing import NamedTuple

from nosayso.kernel.encodings import as_utf8
from nosayso.teach.generated import Plan
from nosayso.teach.instructions import globs
from nosayso.teach.place import Place
from nosayso.teach.region import trimmed

OWNER = "instructions"
FIELDS = ("paths", "description")


class Source(NamedTuple):
    path: str
    name: str
    """Within the folder of sources, without `.md`."""
    globs: tuple[str, ...]
    """Empty for text that is always loaded."""
    text: str
    line: int
    """Where the text begins."""

    @property
    def lines(self) -> int:
        return self.text.count("\n") + 1


def folder(place: Place) -> str:
    return f"{place.ours}/{OWNER}"


def read_all(plan: Plan) -> list[Source]:
    """In order of name, with those that the plan has yet to write."""
    paths = _paths(plan, f"{plan.place.shared}/{OWNER}/")
    own = _paths(plan, f"{folder(plan.place)}/")
    paths = {path: name for path, name in paths.items() if name not in own.values()} | own
    found = [_read(plan, path, name) for path, name in paths.items() if "/." not in f"/{name}"]
    return sorted((one for one in found if one.text), key=lambda one: (one.name, one.path))


def _paths(plan: Plan, start: str) -> dict[str, str]:
    """Each with its name."""
    place = plan.place
    walked = (os.path.join(top, name) for top, _, names in os.walk(place.file(start)) for name in names)
    paths = {*map(place.relative, walked), *(change.path for change in plan.changes if change.path.startswith(start))}
    return {path: path.removeprefix(start)[:-3] for path in paths if path.lower().endswith(".md")}


def text_of(plan: Plan, path: str) -> str:
    return as_utf8(plan.read(plan.place.real(path)) or b"", path)


def _read(plan: Plan, path: str, name: str) -> Source:
    from nosayso.kernel import frontmatter

    found = frontmatter.parse(text_of(plan, path), path)
    patterns: tuple[str, ...] = ()
    for key in (key for key in found.spans if key not in FIELDS):
        found.fail(key, f"there is no field `{key}`. Use `paths` for text that is loaded by path, or delete it.")
    if "paths" in found.spans:
        try:
            patterns = globs.spelled(found.get("paths") or [], plan.place)
        except ValueError as error:
            found.fail("paths", f"in `paths`, {error}.")
    text = trimmed(found.body)
    line = found.text.count("\n") - found.body.count("\n") + found.body.count("\n", 0, found.body.find(text)) + 1
    return Source(path, name, () if globs.EVERYTHING.intersection(patterns) else patterns, text, line)
