"""Reads whether a test is offered, or asked for, as the proof of a fix."""

from __future__ import annotations

from nosayso.gate.claims.acts import is_negated
from nosayso.gate.claims.objects import is_test_name
from nosayso.gate.claims.prose import Sentence, roles
from nosayso.gate.claims.records import Claim
from nosayso.gate.claims.wording import Word


def offered(sentences: list[Sentence], claims: list[Claim]) -> list[Claim]:
    fixed = any(claim.kind == "fixed" for claim in claims)
    added = [claim.text for claim in claims if claim.kind == "added-tests"]
    offers = [
        sentence
        for sentence in sentences
        if _fails_unfixed(sentence, bool(added))
        or (_brings_a_test(sentence, added) and _is_for_a_bug(sentence, fixed or "fix" in roles(sentence.words)))
    ]
    return [
        Claim("proof", each.text, subjects=tuple(word.text.strip("`") for word in each.words if is_test_name(word)))
        for each in offers
    ]


def _brings_a_test(sentence: Sentence, added: list[str]) -> bool:
    return any(text in sentence.text for text in added) or any(
        (_comes_with_a_test(clause.words, at) or _is_a_new_test(clause.words, at))
        and not is_negated(sentence, place, at)
        for place, clause in enumerate(sentence.clauses)
        if clause.roles & {"regression", "covers"}
        for at in clause.asserted
    )


def _is_a_new_test(words: list[Word], at: int) -> bool:
    """As in "`test_spaces` reproduces it" and "the new test reproduces it"."""
    new = "test" in words[at].roles and bool(roles(words[:at]) & {"new", "regression"})
    verb = roles([word for word in words[at + 1 : at + 3] if "now" not in word.roles][:1])
    return ("regression" in verb and (new or is_test_name(words[at]))) or (
        new and "covers" in verb and "about" not in verb
    )


def _comes_with_a_test(words: list[Word], at: int) -> bool:
    """As in "with a test", but not "with the test"."""
    before = roles(words[max(at - 3, 0) : at])
    return "test" in words[at].roles and "with" in before and ("number" in before or "the" not in before)


def _is_for_a_bug(sentence: Sentence, fixed: bool) -> bool:
    said = roles(sentence.words)
    covers = any(
        "covers" in word.roles and roles(sentence.words[at + 1 : at + 4]) & {"referent", "bug"}
        for at, word in enumerate(sentence.words)
    )
    shows = "regression" in said or (fixed and (covers or "covers-it" in said))
    return shows and "no-proof" not in said


def _fails_unfixed(sentence: Sentence, added: bool) -> bool:
    """As in "it fails without the fix", or "it failed before and passes now"."""
    for place, clause in enumerate(sentence.clauses):
        if "fail" not in clause.roles or clause.roles & {"not", "still", "already"} or sentence.asks:
            continue
        if not any("fail" in clause.words[at].roles for at in clause.asserted):
            continue
        near = roles(word for each in sentence.clauses[max(place - 1, 0) : place + 1] for word in each.words)
        turned = near & {"earlier"} and any("pass" in each.roles for each in sentence.clauses[place + 1 : place + 3])
        turned = turned and "except" not in roles(sentence.words)
        if ("unfixed" in near or turned) and (added or "test" in roles(sentence.words)):
            return True
    return False


def passes_unfixed(sentence: Sentence) -> bool:
    """An admission that the test proves nothing. "It passes now and fails without the fix" is none."""
    return any(
        ("pass" in clause.roles and clause.roles & {"unfixed", "either-way"} and not clause.roles & {"not", "fail"})
        or clause.roles >= {"not", "fail", "unfixed"}
        for clause in sentence.clauses
    )


def is_wanted(sentence: Sentence, about_bug: bool) -> bool:
    said = roles(sentence.words)
    if sentence.quoted or "no-proof" in said or not (about_bug or "regression" in said):
        return False
    for place, clause in enumerate(sentence.clauses):
        for at, word in enumerate(clause.words):
            if not word.roles & {"test", "tdd"} or word.roles & {"name", "runner"} or is_negated(sentence, place, at):
                continue
            placed = roles(clause.words[max(at - 2, 0) : at]) >= {"in", "number"}  # "Capture the bug in a test".
            near = roles(clause.words[0 if placed else max(at - 4, 0) : at + 4 * sentence.verb_last])
            if "tdd" in word.roles or "supply" in near or (_comes_with_a_test(clause.words, at) and "fail" not in near):
                return True
    return False


def reports_bug(sentence: Sentence) -> bool:
    return any(
        word.roles & {"bug", "repair", "fail"} and not is_negated(sentence, place, at)
        for place, clause in enumerate(sentence.clauses)
        for at, word in enumerate(clause.words)
    )
