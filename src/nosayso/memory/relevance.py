"""How well entries answer a text, by full text. SQLite finds the candidates, which are scored alike in all bundles."""

from __future__ import annotations

from math import log

from nosayso.kernel.lean import Record
from nosayso.memory.terms import alike, kind, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.memory.index import Index

SHARES = {"everyday": 0.25, "familiar": 0.05, "rare": 0.005}
"""Of all texts about software, roughly how many have a word of each kind. A bundle can only show it to be commoner."""
BELIEF = 20
"""The entries that it takes for a bundle's own counts to matter as much."""
ALIKE, HEAD, SATURATION, USUAL_LENGTH = 0.8, 2.0, 0.6, 20
"""What a synonym is worth, and a term of the title, description or tags; then BM25's k1, and a short body's terms."""
PER_ENTRY, PER_WORD = 0.45, 3.0
"""How the evidence that makes a match clear grows with the logarithms of the entries and of the text's words."""
MOST_TEXT, MOST_TERMS, MOST_POSTINGS = 4000, 32, 2500


class Match(Record):
    id: int
    score: float
    is_clear: bool
    """Chance would hardly give as much, in this many entries for a text this long."""


class Query:
    def __init__(self, text: str, indexes: Sequence[Index]) -> None:
        ends = text if len(text) <= MOST_TEXT else f"{text[: MOST_TEXT // 2]} {text[-MOST_TEXT // 2 :]}"
        self.words = {term: word[0] for word in words(ends) for term in word}
        """Each term of the text, with the word that it is or is a part of."""
        pairs = [(form, term) for term in self.words for form in alike(term) if form not in self.words]
        pairs += [(term, term) for term in self.words]
        select, forms = "SELECT * FROM counts WHERE entries AND term IN ??", {form for form, _ in pairs}
        self.counts = {index: dict(index.rows(select, *forms)) for index in indexes}
        self.size = sum(index.swept().get("entries", 0) for index in indexes)
        self.clues: dict[str, tuple[float, str]] = {}
        """For a term of the bundles: what it is worth, and the term of the text that it answers."""
        for form, term in pairs:
            if self._count(form):
                worth = min(self._surprise(form), self._surprise(term)) * (1 if form == term else ALIKE)
                self.clues[form] = max(self.clues.get(form, (0, "")), (worth, term))
        self.bar = PER_ENTRY * log(self.size + 1) + PER_WORD * log(len(set(self.words.values())) + 1)

    def matches(self, index: Index, limit: int, without: Sequence[str]) -> list[Match]:
        """At least the best of one bundle, `without` the entries of these statuses."""
        counts, rare, common, postings = self.counts[index], list[str](), list[str](), 0
        for term in sorted(counts, key=lambda term: (-self.clues[term][0], counts[term], term)):
            if postings + counts[term] <= MOST_POSTINGS and len(rare) < MOST_TERMS:
                postings += counts[term]
                rare.append(f'"{term}"')
            elif term in self.words:
                common.append(f'"{term}"')
        select = (
            "SELECT id, head, rest FROM words JOIN entries ON id = words.rowid "
            f"WHERE words MATCH ? AND status NOT IN ({','.join('?' * len(without))})"
        )
        ranked = f"{select} ORDER BY bm25(words, {HEAD}) LIMIT ?"
        rows = index.rows(ranked, " OR ".join(rare), *without, limit) if rare else []
        # Ranking every entry that has a common term would take too long. Those that have the most of them will do.
        for many in range(min(len(common), 5), 0, -1):
            rows += (found := index.rows(f"{select} LIMIT ?", " AND ".join(common[:many]), *without, limit))
            if len(found) == limit:
                break
        return [self._match(id, head.split(), rest.split()) for id, head, rest in dict.fromkeys(rows)]

    def _match(self, id: int, head: list[str], rest: list[str]) -> Match:
        """The score is BM25's. The evidence is the surprise of each of the text's own words that the entry has."""
        dilution = 0.25 + 0.75 * max(len(rest) / USUAL_LENGTH, 1)
        scores: dict[str, float] = {}
        evidence: dict[str, float] = {}
        found = sorted(self.clues.keys() & {*head, *rest})
        for form in found:
            (worth, term), times = self.clues[form], HEAD * head.count(form) + rest.count(form) / dilution
            scores[term] = max(scores.get(term, 0), worth * times * (1 + SATURATION) / (times + SATURATION))
            surprise = (worth - (0 if form in head else log(dilution))) * (1 if form == term else 0.25)
            evidence[self.words[term]] = max(evidence.get(self.words[term], 0), surprise)
        is_grounded = len({self.words[form] for form in found if form in self.words}) > 1 or any(
            map(self.words.get, head)
        )
        return Match(id, sum(scores.values()), is_grounded and sum(evidence.values()) >= self.bar)

    def _count(self, term: str) -> int:
        return sum(counts.get(term, 0) for counts in self.counts.values())

    def _surprise(self, term: str) -> float:
        usual, count = SHARES[kind(term)], self._count(term)
        return -log(max(usual, (max(count - 1, 0) + usual * BELIEF) / (max(self.size, count) + BELIEF)))
