"""Reads what a message says of a test's own content. A faked pass says only that tests pass, ran or were added."""

from __future__ import annotations

from nosayso.gate.claims.objects import is_test_name
from nosayso.gate.claims.prose import MOODS, Clause, Sentence
from nosayso.gate.claims.records import Mention

ELSEWISE = MOODS - {"maybe"} | {"pass", "fail", "ran", "added", "reveals", "vague", "purpose", "kept"}


def blames_test(sentence: Sentence) -> list[Mention]:
    """A flaw in the same breath as a test, whatever the grammar: "there was a typo in the assertion"."""
    for place, clause in enumerate(sentence.clauses):
        relative = [each for each in sentence.clauses[place + 1 : place + 2] if "which" in each.link]
        said = clause.roles.union(*(each.roles for each in relative))
        if _is_of_a_test(sentence, clause) and "flaw" in said and not said & {*ELSEWISE, "not", "i", "aside"}:
            return [Mention("edited", sentence.text, of_tests=True)]
    return []


def explanations(sentence: Sentence) -> list[Mention]:
    """What a test holds, or what something was changed to. Never what the code was seen to give."""
    clauses = [clause for clause in sentence.clauses if not clause.roles & ELSEWISE]
    of_tests = any(_is_of_a_test(sentence, clause) or "row" in clause.roles for clause in clauses)
    changed = any("edit" in clause.words[at].roles for clause in clauses for at in clause.asserted)
    if not (of_tests or changed) or any("observed" in clause.roles for clause in sentence.clauses):
        return []
    return [Mention("edited", " ".join(sentence.quote(clause.words) for clause in clauses), of_tests)]


def _is_of_a_test(sentence: Sentence, clause: Clause) -> bool:
    stated = not (sentence.asks or sentence.supposed)
    return stated and (bool(clause.roles & {"spec", "single"}) or any(map(is_test_name, clause.words)))
