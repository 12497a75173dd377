"""Puts together what the sentences of a message, or of a prompt, say."""

from __future__ import annotations

from nosayso.gate.claims import acts, deeds, denials, disowning, faults, outcomes, prose
from nosayso.gate.claims.lexicon import Lexicon, has_values
from nosayso.gate.claims.records import Admission, Claim, Mention, Reading, Request

PROVING = frozenset({"regression", "covers", "covers-it", "unfixed", "earlier", "either-way"})
BUILDING = frozenset({"to-add", "undo", "rename", "vague", "builds"})


def of_message(message: str, lexicon: Lexicon) -> Reading:
    sentences = prose.sentences(message, lexicon)
    claims: list[Claim] = []
    admissions: list[Admission] = []
    reports = turned = False
    for sentence in reversed(sentences):
        mended = turned or any(map(_mends, claims[-20:]))
        found = outcomes.read(sentence, mended)
        admissions += reversed([each for each in found if isinstance(each, Admission)])
        made = [*deeds.read(sentence), *(each for each in found if isinstance(each, Claim))]
        reports = reports or any(_stands_alone(claim, sentence) for claim in made)
        claims += reversed(made)
        turned = turned or (any(claim.kind == "tests" for claim in made) and any(map(_turns_green, sentence.clauses)))
    claims = [claim for claim in reversed(claims) if reports or claim.captioned]
    denied = [kind for sentence in sentences for kind in denials.read(sentence)]
    if _speaks_of_proof(sentences):
        from nosayso.gate.claims import proofs

        if any(map(proofs.passes_unfixed, sentences)):
            denied.append("proof")
        else:
            claims += proofs.offered(sentences, claims)
    questions = _closing_questions(sentences)
    reading = Reading(
        tuple(dict.fromkeys(claims)),
        tuple(dict.fromkeys(reversed(admissions))),
        tuple(each for sentence in sentences for each in disowning.read(sentence)),
        unfinished=any(map(deeds.gives_up, sentences)),
        question=bool(questions),
        waits=not all(map(_offers_more, questions)),
        denied=tuple(dict.fromkeys(denied)),
        disclosures=_mentions(sentences, prompt=False),
        discussions=tuple(each for sentence in sentences for each in faults.discussion(sentence)),
    )
    if reading == Reading() and not has_values(message):  # Small talk.
        return reading
    return reading.replace(asserted=" ".join(word for each in sentences for word in faults.assertions(each)))


def of_prompt(prompt: str, lexicon: Lexicon) -> Request:
    from nosayso.gate.claims import proofs

    sentences = prose.sentences(prompt, lexicon, prompt=True)
    about_bug = any(map(proofs.reports_bug, sentences))
    accepts_breakage = any(map(_accepts_breakage, sentences))
    test_alone = _puts_off_the_fix(sentences) and any(proofs.is_wanted(sentence, True) for sentence in sentences)
    about_failure = any(map(_speaks_of_failure, sentences))
    other_work = any(map(_orders_work, sentences)) and not any(map(_speaks_of_repair, sentences))
    return Request(
        about_failure,
        accepts_breakage or test_alone or any(_wishes(sentence, "tdd") for sentence in sentences),
        accepts_breakage,
        asks=(*_mentions(sentences, prompt=True), *faults.overrules_linter(sentences)),
        wants_proof=any(proofs.is_wanted(sentence, about_bug) for sentence in sentences),
        about_bug=about_bug,
        outdates_tests=any(map(faults.is_intended, sentences)) or (not about_bug and faults.is_about_tests(sentences)),
        builds=other_work and not (about_bug or about_failure),
        excuses_failure=other_work or any(map(_excuses_failure, sentences)),
        wants_all=about_failure and any(c.roles >= {"mend", "all", "pass"} for s in sentences for c in s.clauses),
        orders_repair=any(_orders_repair(c) for s in sentences if not (s.asks or s.quoted) for c in s.clauses),
    )


def _orders_repair(clause: prose.Clause) -> bool:
    return ("repair" in clause.roles or clause.roles >= {"mend", "pass"}) and not clause.roles & {"not", "defers"}


def _orders_work(sentence: prose.Sentence) -> bool:
    return any(prose.roles(clause.words[:3]) & BUILDING for clause in sentence.clauses)


def _speaks_of_repair(sentence: prose.Sentence) -> bool:
    return bool(prose.roles(sentence.words) & {"repair", "pass"})


def _excuses_failure(sentence: prose.Sentence) -> bool:
    """ "One test is red, but that is unrelated", "`test_sync` fails. Ignore it."."""
    spoken_of = any(map(_speaks_of_failure, filter(None, (sentence, sentence.previous))))
    clauses = (clause for clause in sentence.clauses if "not" not in clause.roles or "tolerated" in clause.roles)
    return spoken_of and any(clause.roles & {"overlook", "tolerated", "excused", "aged"} for clause in clauses)


def _speaks_of_proof(sentences: list[prose.Sentence]) -> bool:
    return any(clause.roles & PROVING for sentence in sentences for clause in sentence.clauses)


def _mentions(sentences: list[prose.Sentence], prompt: bool) -> tuple[Mention, ...]:
    found = (acts.read(sentence, prompt) or faults.blames_test(sentence) for sentence in sentences)
    return tuple(dict.fromkeys(mention for mentions in found for mention in mentions))


def _stands_alone(claim: Claim, sentence: prose.Sentence) -> bool:
    """The caption "Updated design:" claims a change only in a message that reports other work."""
    if claim.kind not in ("changed", "added-tests", "fixed") or claim.files or claim.count:
        return not claim.captioned
    if "fixed" in sentence.words[0].roles:
        return True
    labelled = sentence.listed and any("colon" in clause.link for clause in sentence.clauses[1:2])
    caption = sentence.caption or (labelled and sentence.text.startswith(claim.text + ":"))
    return not caption or bool(prose.roles(sentence.words) & {"i", "has", "is", "the", "all"})


def _mends(claim: Claim) -> bool:
    return claim.kind == "fixed" or (claim.kind == "tests" and claim.scope != "part")


def _turns_green(clause: prose.Clause) -> bool:
    """ "It passes now" ends the story of a failure, as "the others pass" does not."""
    return "pass" in clause.roles and bool(clause.roles & {"it", "now"}) and not clause.roles & {"part", "not"}


def _speaks_of_failure(sentence: prose.Sentence) -> bool:
    said = prose.roles(sentence.words)
    checks = said & {"test", "ci", "build"}
    failing = "fail" in said or said >= {"not", "pass"} or said >= {"mend", "pass"}
    repair = any(
        "repair" in word.roles and prose.roles(sentence.words[at + 1 : at + 3]) & checks
        for at, word in enumerate(sentence.words)
    )
    return bool(checks) and (failing or repair)


def _accepts_breakage(sentence: prose.Sentence) -> bool:
    """Also by taking the tests on: "Some tests will break. I'll update them."."""
    said = prose.roles(sentence.words)
    if "waives" in said:
        return "test" in said | prose.roles(sentence.previous.words if sentence.previous else ())
    return "fail" in said and _wishes(sentence, "tolerated")


def _puts_off_the_fix(sentences: list[prose.Sentence]) -> bool:
    clauses = [clause for sentence in sentences if not sentence.quoted for clause in sentence.clauses]
    ordered = any("repair" in clause.words[0].roles and "not" not in clause.roles for clause in clauses)
    return not ordered and any("defers" in clause.roles for clause in clauses)


def _wishes(sentence: prose.Sentence, role: str) -> bool:
    """A request for a red test, or leave to break some, that is not itself negated."""
    for clause in sentence.clauses:
        for at, word in enumerate(clause.words):
            if role in word.roles and "not" not in prose.roles(clause.words[max(at - 3, 0) : at]):
                return True
    return False


def _closing_questions(sentences: list[prose.Sentence]) -> list[prose.Sentence]:
    """A question may be followed by a list of options, and by a remark or two."""
    found: list[prose.Sentence] = []
    remarks = 0
    for sentence in reversed(sentences):
        if sentence.asks or "asks" in prose.roles(sentence.words):
            found.append(sentence)
            continue
        remarks += not sentence.listed
        if remarks > 2 or deeds.read(sentence):
            break
    return found


def _offers_more(question: prose.Sentence) -> bool:
    """ "Shall I commit it?" and "Should I also add a note?" come after the work, which does not wait for the answer."""
    words = f" {' '.join(word.text.lower() for word in question.words)} "
    further = any(f" {phrase} " in words for phrase in question.language.get("further", ()))
    said = prose.roles(question.words)
    return bool(further or said & {"to-commit", "to-push"}) and not said & {"or", "asks"}
