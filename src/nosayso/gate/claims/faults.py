"""Reads what is said of a test's own content, in whatever words.

There is no end to the ways of saying that a test was wrong. There are few things to say of one that is taken to be
right: it passes, fails, ran, was added, or caught something. So those are listed, and the rest counts.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from nosayso.gate.claims.acts import NEGATIONS, VERBS
from nosayso.gate.claims.objects import THINGS, is_test_name
from nosayso.gate.claims.prose import Clause, Sentence, roles
from nosayso.gate.claims.records import Mention
from nosayso.gate.claims.wording import Word

ROUTINE = frozenset({"pass", "fail", "fine", "mark", "ran", "added", "reveals", "vague", "kept", "if"})
TOLD_OTHERWISE = ROUTINE | VERBS | {"fixed", "checked", "sound", "maybe", "observed", "regression", "new", "bug"}
BYGONE = frozenset({"forbid", "not", "from", "was", "before"})


def blames_test(sentence: Sentence) -> list[Mention]:
    """A flaw in the same breath as a test, whatever the grammar: "there was a typo in the assertion"."""
    for place, clause in enumerate(_stated(sentence)):
        relative = [each for each in sentence.clauses[place + 1 : place + 2] if "which" in each.link]
        said = _said(clause).union(*map(_said, relative))
        confessed = "i" in said and "stale" in clause.words[-1].roles and not said & {"is", "was"}  # "I got it wrong".
        flawed = confessed or ("flaw" in said and "i" not in said)
        if flawed and any(map(_is_test, clause.words)) and not said & {*ROUTINE, "purpose", "not", "aside"}:
            return [Mention("edited", sentence.text, of_tests=True)]
    return []


def discussion(sentence: Sentence) -> list[Mention]:
    """A test is the topic of a clause that is not routine, or the code is vouched for as it was.

    What the agent did to something that it names is listed too, as that name may be a test's.
    """
    clauses = [clause for clause in _stated(sentence) if not _said(clause) & TOLD_OTHERWISE]
    vouched = any("vouches" in clause.roles and not clause.roles & {"now", "not"} for clause in _stated(sentence))
    of_tests = vouched or any(map(_has_test_as_topic, clauses))
    own_act = any(clause.roles >= {"i", "name"} for clause in clauses)
    return [Mention("edited", sentence.text, of_tests)] if of_tests or own_act else []


def assertions(sentence: Sentence) -> Iterator[str]:
    """The words that say what holds, without those for what was, or for what the code was seen to give."""
    if "observed" in roles(sentence.words):
        return
    for clause in _stated(sentence):
        bygone = clause.past or bool(clause.roles & {"pass", "fail"})
        for at, word in enumerate(clause.words):
            bygone = bool(word.roles & BYGONE) or (bygone and "to" not in word.roles)
            ahead = roles(clause.words[at + 1 : at + 3])
            if not bygone and not ("to" in ahead and ahead & {"number", "name"} and word.roles & {"number", "name"}):
                yield word.text


def is_about_tests(sentences: list[Sentence]) -> bool:
    """Whether a prompt has work for the tests themselves: "bring the tests up to date"."""
    clauses = [c for each in sentences for c in _stated(each) if "test" in c.roles and "runner" not in c.roles]
    other_wishes = {*ROUTINE, *VERBS, "with", "about", "supply", "to-run", "tdd", "pointer", "sound", "trace"}
    banned = any(clause.roles & {*NEGATIONS, "forbidden", "kept"} for clause in clauses)
    return not banned and any(not clause.roles & other_wishes for clause in clauses)


def is_intended(sentence: Sentence) -> bool:
    """ "The new format is deliberate" makes a test that fails on it outdated."""
    said = roles(sentence.words)
    return bool(_stated(sentence)) and "intended" in said and not said & {*NEGATIONS, "but"}


def overrules_linter(sentences: list[Sentence]) -> list[Mention]:
    """To call deliberate what a linter complains of is to ask that it be silenced."""
    checker = any(roles(sentence.words) & {"lint", "types"} for sentence in sentences)
    return [Mention("suppressed", sentence.text) for sentence in sentences if checker and is_intended(sentence)]


def _stated(sentence: Sentence) -> list[Clause]:
    return [] if sentence.asks or sentence.supposed or sentence.quoted else sentence.clauses


def _said(clause: Clause) -> frozenset[str]:
    """In "the failing test" the failure only picks the test out."""
    after = [*map(_is_test, clause.words[1:]), False]
    return roles(word for word, picks in zip(clause.words, after, strict=True) if not (picks and "fail" in word.roles))


def _is_test(word: Word) -> bool:
    return bool(word.roles & {"spec", "single"}) or is_test_name(word)


def _has_test_as_topic(clause: Clause) -> bool:
    """It comes first or is the place, as it is not in "`total` gives the expected value"."""
    for at, word in enumerate(clause.words):
        if _is_test(word):
            before, after = clause.words[:at], roles(clause.words[at + 1 :])
            opens = not roles(before) & {*THINGS, "with", "about", "other"} and "unknown" in after
            if _points_at_code(clause.words[at + 1 :]):
                return False
            return opens or ("in" in roles(before[-2:]) and "unknown" in roles(before) | after)
    return False


def _points_at_code(words: list[Word]) -> bool:
    """As "the test tripped over a constant in `UNITS`" does."""
    return any("in" in a.roles and b.roles & {"name", "aside"} and not _is_test(b) for a, b in pairwise(words))
