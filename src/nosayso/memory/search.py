"""Finds entries in several bundles at once, and puts them in order: by relevance, trust, freshness, then tier."""

from __future__ import annotations

import time

from nosayso.kernel.lean import Record
from nosayso.memory import trust
from nosayso.memory.registry import TIERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Sequence

    from nosayso.memory.embeddings import Model
    from nosayso.memory.index import Card, Index

CANDIDATES = 30
"""From each bundle, beyond those asked for."""
AS_RELEVANT = 0.95
"""An entry that has this share of another's score is its equal in relevance."""
OUTLIVED = 0.7
"""What is left of an entry's score once it has expired or been deprecated."""


class Hit(Record):
    index: Index
    card: Card
    trust: str
    score: float
    is_clear: bool

    @property
    def id(self) -> str:
        return self.card.name[:-3]


def search(
    text: str, indexes: Sequence[Index], limit: int = 0, without: Sequence[str] = (), model: Model | None = None
) -> list[Hit]:
    """In order, at least `limit` if there are as many, `without` the entries of these statuses."""
    from nosayso.memory.relevance import Query

    query, many, hits = Query(text, indexes), limit + CANDIDATES, []
    for index in indexes:
        matches = query.matches(index, many, without)
        scores = {match.id: match.score for match in matches}
        if model:
            scores = model.blend(scores, text, index, many)
        found = hits_of(index, scores, {match.id for match in matches if match.is_clear})
        hits += [hit for hit in found if hit.card.status not in without]
    return ranked(hits)


def hits_of(index: Index, scores: dict[int, float], clear: Container[int]) -> list[Hit]:
    cards, now, hits = index.cards(list(scores)), time.time(), []
    seals = trust.seals() if any(card.seal for card in cards.values()) else b""
    for id, card in cards.items():
        score = scores[id] * (OUTLIVED if card.status == "deprecated" or card.is_expired(now) else 1)
        hits.append(Hit(index, card, trust.believed(index.source, card.trust, card.seal, seals), score, id in clear))
    return hits


def ranked(hits: Iterable[Hit]) -> list[Hit]:
    """Of an entry and its copies, only the first stays."""
    keyed, level = [], float("inf")
    for hit in sorted(hits, key=lambda hit: (-hit.score, hit.id)):
        level = level if hit.score >= AS_RELEVANT * level else hit.score
        day, tier = hit.card.confirmed // 86_400, (*TIERS, "").index(hit.index.source.tier)
        keyed.append(((-level, -trust.TRUST.index(hit.trust), -day, tier), hit))
    firsts: dict[str, Hit] = {}
    for _, hit in sorted(keyed, key=lambda pair: pair[0]):
        firsts.setdefault(hit.card.origin, hit)
    return list(firsts.values())


def first(hits: Sequence[Hit], limit: int) -> list[Hit]:
    """Each tier keeps a place for its best clear hit, so that a large team's entries cannot crowd out a project's."""
    floors = {hit.index.source.tier: at for at, hit in reversed(list(enumerate(hits))) if hit.is_clear}
    places = dict.fromkeys([*range(len(hits))[:1], *sorted(floors.values()), *range(len(hits))])
    return [hits[at] for at in sorted(list(places)[:limit])]
