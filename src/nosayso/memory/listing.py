"""Entries as a person is shown them: each with its trust, and with why it may no longer hold."""

from __future__ import annotations

import os
import time
from typing import NamedTuple

from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.memory import indexing, registry
from nosayso.memory.cited import changed_since
from nosayso.memory.index import Index
from nosayso.memory.search import Hit, hits_of


class Listing(NamedTuple):
    entries: list[Json]
    problems: list[str]
    """What was left out, and why."""


def listing(project: Project) -> Listing:
    """Of all bundles, the last confirmed first."""
    with indexing.opened(registry.bundles(project)) as indexes:
        problems = [registry.load(project)["problem"], *(fault for index in indexes for fault in index.problems())]
        hits = sorted((hit for index in indexes for hit in _all_of(index)), key=lambda hit: -hit.card.confirmed)
    entries = [result_of(hit, project) | {"confirmed": hit.card.confirmed, "about": [*hit.card.about]} for hit in hits]
    return Listing(entries, list(filter(None, problems)))


def _all_of(index: Index) -> list[Hit]:
    ids = [id for (id,) in index.rows("SELECT id FROM entries WHERE card IS NOT NULL")]
    return [hit for batch in indexing.batches(ids) for hit in hits_of(index, dict.fromkeys(batch, 0.0), ())]


def result_of(hit: Hit, project: Project) -> Json:
    card, source = hit.card, hit.index.source
    return {
        "id": hit.id,
        "title": card.title,
        "summary": card.gist,
        "type": card.type,
        "score": round(hit.score, 2),
        "trust": hit.trust,
        "status": card.status,
        "expired": card.is_expired(time.time()),
        "changed": changed_since(project, source, card.about, card.confirmed),
        "bundle": source.name,
        "tier": source.tier or None,
        "file": os.path.join(hit.index.folder, *card.name.split("/")),
    }
