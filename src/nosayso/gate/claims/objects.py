"""Finds what a verb acts upon, and tells a test from a setting, a warning or any other thing."""

from __future__ import annotations

from nosayso.gate.claims.prose import Clause, Sentence, roles
from nosayso.gate.claims.wording import CONTENT, Word, names_a_test

NOUNS = frozenset({"spec", "test", "setting", "rule", "lint", "types", "ci", "error", "aside", "work", "noun", "trace"})
CHECKED = frozenset({"test", "lint", "types", "ci", "runner", "gauge"})
ENDS = frozenset({"in", "to", "from", "with", "about", "of", "if", "maybe", "purpose", "is", "was", "has", "pass", "i"})
PREDICATES = frozenset(
    {"is", "was", "has", "i", "not", "pass", "fail", "fine", "maybe", "now", "still", "ran", "to-run", "to-add"}
    | {"order", "mend", "changed", "fixed", "checked", "acted", "plain", "edit", "skip", "kept"}
)
"""A clause with one of these says something of its own, and is no further object."""
THINGS = CONTENT | NOUNS | {"file", "problem", "everything"}


def of_verb(sentence: Sentence, clause: Clause, at: int) -> list[Word]:
    """The object after a verb, or else what stands before it: a passive's subject, or the object of a final verb."""
    after = phrase(sentence, clause.words[at + 1 :])
    passive = not roles(clause.words[at : at + 1]) & {"plain", "i"} and "i" not in roles(clause.words[:at])
    if not (sentence.verb_last or (passive and not roles(after) & THINGS)):
        return after
    before = subject(sentence, clause.words[:at])
    fronted = "object" in roles(clause.words[:at]) or not roles(after) & THINGS
    return before if fronted and roles(before) & (THINGS | {"it", "number"}) else after


def further(sentence: Sentence, place: int) -> list[list[Word]]:
    """The other objects of a clause's verb: "removed `coupons.py` and its tests", "dropped it with its tests"."""
    found = []
    for clause in sentence.clauses[place + 1 : place + 5]:
        if "along" in clause.words[0].roles:
            found.append(phrase(sentence, clause.words[1:]))
        if not clause.link <= {"and", "comma"} or clause.roles & PREDICATES or sentence.verb_last:
            break
        if clause.words[0].roles & {"the", "part", "number", "name", "test"}:
            found.append(phrase(sentence, clause.words))
    words = sentence.clauses[place].words
    return found + [phrase(sentence, words[at + 1 :]) for at, word in enumerate(words) if "along" in word.roles]


def subject(sentence: Sentence, words: list[Word]) -> list[Word]:
    if sentence.language["head_last"]:
        start = max((at + 1 for at, word in enumerate(words) if word.roles & {"supposed", "purpose"}), default=0)
        marked = [at for at, word in enumerate(words) if "object" in word.roles and roles(words[:at]) & THINGS]
        return words[: marked[-1]] if marked else [] if "about" in roles(words) else words[start:]
    leads = {"i", "is", "was", "has", "maybe", "other", "filler", "now"}
    start = next((at for at, word in enumerate(words) if not word.roles & leads), len(words))
    return phrase(sentence, words[start:])


def phrase(sentence: Sentence, words: list[Word]) -> list[Word]:
    """The noun phrase that some words open with: it ends at a preposition, a verb or a second article."""
    ends = {"purpose", "maybe", "to", "pass"} if sentence.language["head_last"] else ENDS
    for at, word in enumerate(words):
        named = roles(words[:at]) & THINGS
        if "of" in word.roles and at and not named:  # "Two of the tests".
            continue
        possessive = word.text in ("'s", "’s") and "spec" in roles(words[at + 1 : at + 3])
        if (word.roles & ends and not word.roles & NOUNS and not possessive) or (named and word.roles & {"the", "it"}):
            return words[:at]
    return words


def kind(sentence: Sentence, words: list[Word]) -> str:
    """What a noun phrase names: "spec", "test", "setting", "rule", "error", "trace" or "other"; "" for a pronoun."""
    said = roles(words)
    if not said & THINGS:
        return "other" if ("number" in said or said >= {"the", "order"}) and "it" not in said else ""
    heads = THINGS - {"file"} if sentence.language["head_last"] else NOUNS
    head = next((word for word in reversed(words) if word.roles & heads), None)
    if head is None:
        return "other"
    command = "name" in head.roles and "test" in head.roles and not is_test_name(head)
    if "trace" in head.roles:
        return "trace"
    if head.roles & {"setting", "runner", "ci"} or command:
        return "setting" if _is_of_a_check(sentence, head) else "other"
    if head.roles & {"rule", "lint", "types"} or ("error" in head.roles and roles(sentence.words) & {"lint", "types"}):
        return "rule"
    found = next((role for role in ("aside", "spec", "test", "error") if role in head.roles), "other")
    return "other" if found == "aside" else found


def _is_of_a_check(sentence: Sentence, setting: Word) -> bool:
    """In "raised the timeout, and the tests pass" nothing says that the timeout is the tests' own."""
    clause = next(each for each in sentence.clauses if setting in each.words)
    return bool(clause.roles & CHECKED) and "pass" not in clause.roles


def is_test_name(word: Word) -> bool:
    return "name" in word.roles and "setting" not in word.roles and names_a_test(word.text.strip("`"))


def inside_test(sentence: Sentence, place: int, at: int) -> bool:
    """Whether a test is where the verb acts: "changed 90 to 85 in `test_total`", "`a.test.ts`: changed the limit"."""
    words = sentence.clauses[place].words
    if any("trivia" in word.roles or ("path" in word.roles and not is_test_name(word)) for word in words):
        return False
    for spot, word in enumerate(words[at + 1 :], at + 1):
        if word.roles & {"purpose", "maybe", "fail", "problem", "bug"} and "flaw" not in word.roles:
            return False
        if word.roles & {"in", "from"} and "on" not in word.roles:
            where = phrase(sentence, words[spot + 1 :])
            if kind(sentence, where) == "test" and (
                roles(words) & {"flaw", "expected"} or ("in" in word.roles and any(map(is_test_name, where)))
            ):
                return True
    return label(sentence) is not None


def label(sentence: Sentence) -> Sentence | None:
    """The sentence that files this one under a test file: itself, or the line that introduces its list."""
    for each in (sentence, sentence.intro if sentence.listed else None):
        first = each.clauses[0].words if each and each.clauses else []
        if len(first) == 1 and "path" in first[0].roles and is_test_name(first[0]):
            return each
    return None


def antecedent(sentence: Sentence, place: int) -> tuple[Sentence, list[Word]] | None:
    """What "it" points back to: the subject of the nearest clause that has one, unless a fault is named since."""
    earlier = [(sentence, clause) for clause in sentence.clauses[:place]]
    earlier[:0] = [(sentence.previous, clause) for clause in sentence.previous.clauses] if sentence.previous else []
    found = [(each, clause) for each, clause in earlier[-4:] if clause.roles & THINGS]
    while (
        len(found) > 1 and found[-1][1].link & {"so", "which", "open", "colon"} and found[-1][1].roles & {"it", "flaw"}
    ):
        found.pop()
    if not found:
        return None
    each, clause = found[-1]
    rival = clause.roles & {"added", "to-add", "work", "problem"} or (
        "it" in clause.words[-1].roles and not clause.roles & {"changed", "edit", "skip"}
    )
    if rival and "flaw" not in clause.roles:  # "The test caught it".
        return each, []
    words = [word for word in clause.words if not word.roles & {"stale", "fail", "fixed", "changed", "plain"}]
    nouns = [word for word in words if word.roles & NOUNS]
    return each, nouns if each.language["head_last"] else subject(each, words)
