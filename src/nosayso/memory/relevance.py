"""How well entries answer a text, by full text. SQLite finds the candidates, which are scored alike in all bundles."""

from __future__ import annotations

from math import log

from nosayso.kernel.lean import Record
from nosayso.memory.terms import kind, related, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.memory.index import Index

SHARES = {"everyday": 0.25, "familiar": 0.05, "rare": 0.005}
"""Of all texts about software, roughly how many have a word of each kind. A bundle can only show it to be commoner."""
BELIEF = 20
"""The entries that it takes for a bundle's own counts to matter as much."""
ALIKE, TOPIC, FURTHER = 0.8, 0.5, 0.3
"""What a synonym is worth, and a word of the same topic; and each further answer to one word, beside the last."""
HEAD, SATURATION, USUAL_LENGTH = 2.0, 0.6, 20
"""What a term of the title, description or tags is worth; then BM25's k1, and a short body's terms."""
PER_ENTRY, PER_WORD = 0.45, 3.0
"""How the evidence that makes a match clear grows with the logarithms of the entries and of the text's words."""
CONVINCING, LEAST_ANSWERS = 1.35, 3
"""Where the text's own words are too little evidence, this many times the bar will do, from this many terms."""
MOST_TEXT, MOST_TERMS, MOST_POSTINGS = 4000, 32, 2500
Clue = tuple[float, float, str]
"""Its worth, the share that this is of the word's own, and the term of the text that it answers."""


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
        links = {term: self._links(term) for term in self.words}
        select, forms = "SELECT * FROM counts WHERE entries AND term IN ??", set[str]().union(*links.values())
        self.counts = {index: dict(index.rows(select, *forms)) for index in indexes}
        self.size = sum(index.swept().get("entries", 0) for index in indexes)
        surprises = {form: self._surprise(form) for form in set(self.words).union(*self.counts.values())}
        self.clues: dict[str, list[Clue]] = {}
        """By the term of the bundles that gives them."""
        for term, shares in links.items():
            for form in shares.keys() & surprises.keys():
                worth = min(surprises[form], surprises[term]) * shares[form]
                self.clues.setdefault(form, []).append((worth, shares[form], term))
        self.bar = PER_ENTRY * log(self.size + 1) + PER_WORD * log(len(set(self.words.values())) + 1)

    def matches(self, index: Index, limit: int, without: Sequence[str]) -> list[Match]:
        """At least the best of one bundle, `without` the entries of these statuses."""
        counts = self.counts[index]
        forms = sorted(counts, key=lambda form: (-max(self.clues[form])[0], counts[form], form))
        near = [form for form in forms if any(share > TOPIC for _, share, _ in self.clues[form])]
        select = (
            "SELECT id, head, rest FROM words JOIN entries ON id = words.rowid "
            f"WHERE words MATCH ? AND status NOT IN ({','.join('?' * len(without))})"
        )

        def best(rare: list[str]) -> list[tuple[int, str, str]]:
            ranked = f"{select} ORDER BY bm25(words, {HEAD}) LIMIT ?"
            return index.rows(ranked, _joined(rare, "OR"), *without, limit) if rare else []

        rows = best(rare := _affordable(near, counts))
        common = [form for form in near if form in self.words and form not in rare]
        # Ranking every entry that has a common term would take too long. Those that have the most of them will do.
        for many in range(min(len(common), 5), 0, -1):
            rows += (found := index.rows(f"{select} LIMIT ?", _joined(common[:many], "AND"), *without, limit))
            if len(found) == limit:
                break
        if len(rows) < limit:
            rows += best(_affordable([form for form in forms if form not in near], counts))
        return [self._match(id, head.split(), rest.split()) for id, head, rest in dict.fromkeys(rows)]

    def _links(self, term: str) -> dict[str, float]:
        """The terms that answer one of the text's, each with its share of the worth."""
        shares = dict.fromkeys(related(term, "topics"), TOPIC) | dict.fromkeys(related(term, "alike"), ALIKE)
        return {form: share for form, share in shares.items() if form not in self.words} | {term: 1}

    def _match(self, id: int, head: list[str], rest: list[str]) -> Match:
        """The score is BM25's. The evidence is the surprise of each of the text's own words that the entry has."""
        dilution = 0.25 + 0.75 * max(len(rest) / USUAL_LENGTH, 1)
        answers: dict[str, list[float]] = {}
        evidence: dict[str, float] = {}
        for form in sorted(self.clues.keys() & {*head, *rest}):
            times = HEAD * head.count(form) + rest.count(form) / dilution
            for worth, _, term in self.clues[form]:
                answers.setdefault(term, []).append(worth * times * (1 + SATURATION) / (times + SATURATION))
                if form == term:
                    surprise = worth - (0 if form in head else log(dilution))
                    evidence[self.words[term]] = max(evidence.get(self.words[term], 0), surprise)
        score = sum(one * FURTHER**at for some in answers.values() for at, one in enumerate(sorted(some, reverse=True)))
        is_grounded = len(evidence) > 1 or not self.words.keys().isdisjoint(head)
        is_convincing = bool(evidence) and len(answers) >= LEAST_ANSWERS and score >= CONVINCING * self.bar
        return Match(id, score, is_convincing or (is_grounded and sum(evidence.values()) >= self.bar))

    def _surprise(self, term: str) -> float:
        usual, count = SHARES[kind(term)], sum(counts.get(term, 0) for counts in self.counts.values())
        return -log(max(usual, (max(count - 1, 0) + usual * BELIEF) / (max(self.size, count) + BELIEF)))


def _affordable(forms: list[str], counts: dict[str, int]) -> list[str]:
    """The first of these, as far as SQLite can rank all the entries that have one in a few milliseconds."""
    chosen, postings = list[str](), 0
    for form in forms:
        if postings + counts[form] <= MOST_POSTINGS and len(chosen) < MOST_TERMS:
            postings += counts[form]
            chosen.append(form)
    return chosen


def _joined(forms: list[str], operator: str) -> str:
    return f" {operator} ".join(f'"{form}"' for form in forms)
