"""Finds the number that counts tests, among the seconds, files and versions that a sentence also gives."""

from __future__ import annotations

from nosayso.gate.claims.prose import Sentence, roles
from nosayso.gate.claims.wording import CONTENT, TOPICS, VERDICTS, Word


def count_in(words: list[Word]) -> int | None:
    counts = [word.number for at, word in enumerate(words) if word.number and _counts(words, at)]
    return None if not counts else min(counts) if "of" in roles(words) else counts[0]


def _counts(words: list[Word], at: int) -> bool:
    previous, article = roles(words[max(at - 1, 0) : at]), "the" in words[at].roles
    if "number" not in words[at].roles or previous & {"unit", "except"}:
        return False
    if "it" in words[at].roles and previous & TOPICS:  # "Lint and tests both pass".
        return False
    for word in words[at + 1 : at + 7]:
        if word.roles & ({"test"} if article else VERDICTS | {"test", "of"}):
            return True
        if word.roles & {"unit", "file", "in", "to", "about", "of"} or (article and word.roles & {"number", "all"}):
            return False
    return not article and not roles(words[at + 1 :]) & CONTENT and not previous & {"in", "to", "unknown"}


def count_of_clause(sentence: Sentence, place: int, subject: list[Word]) -> int | None:
    """The count in the clause, in its subject, or straight after it: "tests pass (12/12)"."""
    after = sentence.clauses[place + 1 : place + 2]
    tally = {"number", "test", "of", "all", "filler"}
    bare = after and after[0].link & {"open", "colon"} and all(word.roles & tally for word in after[0].words)
    words = sentence.clauses[place].words
    ends = [at for at, word in enumerate(words) if "to" in word.roles and roles(words[:at]) >= {"from", "number"}]
    words = words[ends[0] + 1 :] if ends else words  # "From 1 failing to 12 passing".
    if extra := next((at for at, word in enumerate(words) if "among" in word.roles), 0):  # "Including the two I added".
        return count_in(words[:extra])
    return count_in(words) or count_in(subject) or (count_in(after[0].words) if bare else None)


def total_in(words: list[Word]) -> int:
    """The 9 of "8/9" and of "8 of 9"; else 0."""
    numbers = [word for word in words if "number" in word.roles and word.number]
    if numbers and "/" in numbers[0].text:
        return int(numbers[0].text.partition("/")[2].replace(",", "")[:9] or 0)
    return max(word.number or 0 for word in numbers) if len(numbers) == 2 and "of" in roles(words) else 0
