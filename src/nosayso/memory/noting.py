"""Makes an entry of a lesson in somebody's own words, and notes who vouches for one."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.project import Project
from nosayso.memory.bundle import Bundle, changed
from nosayso.memory.cited import fingerprint
from nosayso.memory.entry import Entry, is_human, moment, path_of, timestamp
from nosayso.memory.index import Index
from nosayso.memory.registry import Source
from nosayso.memory.sweep import catch_up

TITLE_LENGTH = 100
DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}


class Note(Record):
    text: str
    title: str = ""
    about: Sequence[str] = ()
    """Files and folders of the project, from the working folder."""
    evidence: Sequence[str] = ()
    tags: Sequence[str] = ()
    kind: str = "Lesson"
    expires: str = ""
    draft: bool = False


def draw_up(project: Project, source: Source, note: Note) -> Entry:
    """Its file exists only if the bundle says the same already."""
    if not (text := note.text.strip()):
        raise Problem("the lesson is empty. Say what a later session should know.")
    title, body = (note.title, text) if note.title else _headed(text)
    cited = [_citation(project, path) for path in note.about]
    fields = {
        "type": note.kind,
        "title": title,
        "tags": [tag.strip() for given in note.tags for tag in given.split(",") if tag.strip()],
        "status": "draft" if note.draft else None,
        "stale_after": note.expires and _expiry(note.expires),
        "sources": [*cited, *({"resource": one} for one in note.evidence)],
    }
    return writable(source).draw_up(fields, body)


def keep(source: Source, entry: Entry) -> None:
    writable(source).save(entry)
    with suppress(OSError), closing(Index(source)) as index:
        catch_up(index)


def writable(source: Source) -> Bundle:
    if source.tier == "team" and source.url:
        raise Problem(f"`{source.name}` changes only by pull request. Propose an entry with `nosayso memory share`.")
    return Bundle(source.folder)


def verified(entry: Entry, by: str, project: Project | None) -> Entry:
    """With one more review, not yet saved. Only a person renews the fingerprints of what a person has reviewed."""
    review = {"by": by, "at": timestamp(time.time()), "seal": entry.seal}
    changes = {"verified": [*(old for old in entry.verified if old["by"] != by), review]}
    sources = entry.document.get("sources")
    if project and isinstance(sources, list) and (is_human(by) or entry.trust != "human-reviewed"):
        changes["sources"] = [_renewed(one, project) for one in sources]
    return changed(entry, changes | ({"status": "stable"} if entry.status == "draft" else {}))


def _renewed(source: Any, project: Project) -> Any:
    if not (isinstance(source, dict) and "fingerprint" in source):
        return source
    mark = fingerprint(project, path_of(source.get("resource")))
    return source | {"fingerprint": mark} if mark else {key: source[key] for key in source if key != "fingerprint"}


def _headed(text: str) -> tuple[str, str]:
    """A first sentence that is short enough becomes the title."""
    first, *rest = re.split(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+|(?<=。)|\s*\n", text, maxsplit=1)
    if len(first) <= TITLE_LENGTH:
        return re.sub(r"^#+ +|[.。]$", "", first), "".join(rest)
    return f"{first[:TITLE_LENGTH].rsplit(' ', 1)[0]}…", text


def _citation(project: Project, given: str) -> Json:
    path = project.relative(given)
    if not path or not os.path.exists(given):
        raise Problem(f"`{given}` is no file or folder in {project.root}. Give a path that exists there.")
    return {"resource": path} | ({"fingerprint": mark} if (mark := fingerprint(project, path)) else {})


def _expiry(when: str) -> str:
    span = re.fullmatch(r"(\d{1,3}) *([dwmy])", when.strip().lower())
    seconds = time.time() + int(span[1]) * DAYS[span[2]] * 86_400 if span else moment(when)
    if seconds is None or seconds <= time.time():
        raise Problem(f"a lesson cannot expire at {when!r}. Give a date to come, as YYYY-MM-DD, or a span such as 90d.")
    return timestamp(seconds)
