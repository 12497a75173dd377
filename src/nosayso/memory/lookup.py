"""A search that somebody has asked for, in bundles brought up to date."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.project import Project
from nosayso.memory import indexing, registry, shared_index
from nosayso.memory.embeddings import MODEL, Model
from nosayso.memory.index import Index
from nosayso.memory.listing import result_of
from nosayso.memory.registry import Source
from nosayso.memory.search import first, search

UNASKED = 500
"""The most entries that are embedded unasked, which takes some seconds."""


class Question(Record):
    text: str
    limit: int
    sources: Sequence[Source] = ()
    """By default, all of the project's, and the shared index."""
    deprecated: bool = False
    embeddings: bool | None = None
    """By default, if the model is here."""
    model: str = ""
    """By default, the one that `NOSAYSO_EMBEDDINGS` names, or else the usual one."""


def look_up(project: Project, question: Question, tell: Callable[[str], None]) -> list[Json] | None:
    """The best first, or None if there is no memory. `tell` hears of what was left out."""
    with ExitStack() as stack:
        sources = question.sources or registry.checked(project) + _shared(project, question.text, stack, tell)
        indexes = stack.enter_context(indexing.opened(sources))
        for absent in (one for one in sources if one.url and not os.path.isdir(one.checkout)):
            tell(f"searched without `{absent.name}`. `nosayso memory sync` fetches it.")
        for problem in (problem for index in indexes for problem in index.problems()):
            tell(f"skipped {problem}")
        without = () if question.deprecated else ("deprecated",)
        hits = search(question.text, indexes, question.limit, without, _model(question, indexes))
        return [result_of(hit, project) for hit in first(hits, question.limit)] if indexes else None


def _shared(project: Project, question: str, stack: ExitStack, tell: Callable[[str], None]) -> list[Source]:
    index = shared_index.SharedIndex(project)
    try:
        return [stack.enter_context(index.answers(question))] if index.is_connected else []
    except Problem as problem:
        tell(f"searched without the shared index: {problem}")
        return []


def _model(question: Question, indexes: Sequence[Index]) -> Model | None:
    """Nothing is downloaded, and no long wait begun, unless it is asked for."""
    name = question.model or os.environ.get("NOSAYSO_EMBEDDINGS") or MODEL
    if question.embeddings is not None:
        return Model(name, download=True) if question.embeddings else None
    with suppress(Problem):
        model = Model(name)
        if sum(len(model.lacking(index)) for index in indexes) <= UNASKED:
            return model
    return None


def as_text(result: Json, width: int = 116) -> str:
    marks = [result["trust"], result["tier"] and result["bundle"], result["status"] != "stable" and result["status"]]
    marks += [
        result["expired"] and "expired",
        result["changed"] and f"possibly stale: {result['changed'][0]} has changed",
    ]
    lines = [result["title"], one_line(result["summary"], width), f"{result['id']} ({', '.join(filter(None, marks))})"]
    return "\n  ".join(filter(None, lines))
