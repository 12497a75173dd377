"""The lessons that agents are told, how far each is trusted, and which want a look."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.memory import registry
from nosayso.memory.listing import listing
from nosayso.memory.lookup import Question, look_up
from nosayso.review.record import FOLDER
from nosayso.workbench import sources
from nosayso.workbench.visit import Visit

FOUND = 50


def _is_kept(entry: Json) -> bool:
    return bool(entry["status"] != "deprecated")


def _awaits(entry: Json) -> bool:
    """The person's own record of each review is a draft too, and lapses by itself."""
    return entry["status"] == "draft" and not (entry["bundle"] == "personal" and entry["id"].startswith(f"{FOLDER}/"))


TABS: dict[str, tuple[str, Callable[[Json], object]]] = {
    "": ("All", _is_kept),
    "draft": ("Awaiting approval", _awaits),
    "stale": ("Stale", lambda entry: _is_kept(entry) and (entry["expired"] or entry["changed"])),
    "unverified": ("Unverified", lambda entry: _is_kept(entry) and entry["trust"] == "unverified"),
    "reviewed": ("Reviewed", lambda entry: _is_kept(entry) and entry["trust"] == "human-reviewed"),
    "retired": ("Retired", lambda entry: not _is_kept(entry)),
}


def page(visit: Visit) -> Json:
    project, query = visit.project, visit.query.get("q", "").strip()
    every = sources.read(visit, "memory", partial(listing, project), "nosayso memory lint", 5)
    entries = every.value.entries if every.value else []
    found = sources.Source(list[str]())
    if query and entries:
        found = sources.read(visit, ("memory", query), partial(_search, project, query), "nosayso memory lint", 5)
        by_file = {entry["file"]: entry for entry in entries}
        entries = [by_file[file] for file in found.value or () if file in by_file]
    return {
        "every": every,
        "found": found,
        "tabs": [(key, title, sum(map(bool, map(fits, entries)))) for key, (title, fits) in TABS.items()],
        "entries": visit.paged(list(filter(TABS.get(visit.query.get("show", ""), TABS[""])[1], entries)), 25),
    }


def _search(project: Project, text: str) -> list[str]:
    """The files, the best first. Naming the bundles leaves out the shared index, which is on another machine."""
    question = Question(text, FOUND, registry.bundles(project), deprecated=True, embeddings=False)
    return [result["file"] for result in look_up(project, question, lambda _told_by_the_listing: None) or ()]
