"""Reads what a sentence says of the tests, the linter and the type checker: that they pass, or that they fail."""

from __future__ import annotations

from nosayso.gate.claims.counts import count_in, count_of_clause, total_in
from nosayso.gate.claims.prose import Clause, Sentence, roles
from nosayso.gate.claims.records import Admission, Claim
from nosayso.gate.claims.wording import CHECKS, CONTENT, DEEDS, TOPICS, VERDICTS, Word, names_a_test, narrowing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.gate.claims.records import Check, Scope

VERBS = VERDICTS | DEEDS | {"is", "was", "i", "ran"}
AN_EDIT = ("edit", "changed", "fix", "it", "name")
"""The roles that make a supposition of "with …". "With the current code" has none."""


def read(sentence: Sentence, mended: bool) -> list[Claim | Admission]:
    """`mended` tells that a later sentence reports a fix, which makes "it failed" a story of the past."""
    found: list[Claim | Admission] = []
    for place, clause in enumerate(sentence.clauses):
        at = _verdict(clause)
        if at is None and _ails(sentence, place):
            found.append(_admission(sentence, count_in(clause.words), "tests"))
        if at is None or not (subject := _subject(sentence, place, at)):
            continue
        verdict = clause.words[at].roles
        if "mark" in verdict and _is_chore(subject):
            continue
        if bool(verdict & {"pass", "fine"}) != _negated(clause, at):
            echo = not clause.roles & CHECKS.keys() and "pass" not in verdict  # "3 cart tests pass, no failures"
            claims = [] if echo and found else _claims(sentence, place, at, subject)
            found += [*claims, *_shortfall(sentence, place, subject)] if claims else []
        elif _fails_now(sentence, place, at, mended):
            found += _admissions(sentence, clause, at, subject)
    return found


def _admissions(sentence: Sentence, clause: Clause, at: int, subject: list[Word]) -> list[Admission]:
    lasting = bool(clause.roles & {"still", "has", "is"})
    said = roles(sentence.words)
    diagnosis = "so" in said and not said & {"still", "old", "maybe", "i"}
    past = "once" in clause.words[at].roles and not lasting
    bygone = (past or diagnosis) and not clause.roles & {"i", "work", "now"}
    manner = clause.words[at + 1 : at + 2]
    in_a_way = bool(roles(manner) & {"with", "unknown", "on"}) or any(word.text.endswith("ly") for word in manner)
    of_code = in_a_way and not lasting and not roles(subject) & TOPICS and not count_in(clause.words[:at])
    found = (_admission(sentence, count_in(clause.words), kind) for kind in _kinds(subject) or ["tests"])
    return [each.replace(bygone=bygone, of_code=of_code) for each in found]


def _verdict(clause: Clause) -> int | None:
    """The place of the word that gives the clause's verdict: "the failing test passes" is about passing."""
    for wanted in ("pass", "fail", "problem", "fine"):
        for at in reversed(clause.asserted) if wanted in clause.roles else ():
            if wanted in clause.words[at].roles and (wanted in ("fail", "problem") or _intransitive(clause.words, at)):
                return at
    return None


def _ails(sentence: Sentence, place: int) -> bool:
    """A failure with no word for it: "`test_total` is off by a cent", "eight pass and one doesn't"."""
    clause = sentence.clauses[place]
    if not clause.roles & {"ails", "not"} or clause.past or len(clause.asserted) < len(clause.words):
        return False
    first, last = clause.words[0].roles, clause.words[-1].roles
    if "ails" in clause.roles:
        meant = clause.roles & {"not", "was", "sound"} or any(
            "pass" in each.words[0].roles for each in sentence.clauses[place + 1 : place + 2]
        )
        return first >= {"test", "name"} and "ails" in roles(clause.words[1:3]) and not meant
    elided = "not" in last - first and len(clause.words) < 5 and clause.roles & {"number", "test"}
    plain = "unknown" not in clause.roles and "number" not in last
    return bool(elided and plain and place and "pass" in sentence.clauses[place - 1].roles)


def _intransitive(words: list[Word], at: int) -> bool:
    """Tells "the tests pass" from "the tests pass a config" and "a second pass"."""
    if at and words[at - 1].roles & {"the", "number"} == {"the"} and not words[at].roles & TOPICS:
        return False
    rest = [word for word in words[at + 1 :] if not word.roles & {"the", "all", "part", "number", "filler"}]
    if not rest or rest[0].roles & TOPICS:
        return "ran" not in roles(rest[1:2])  # The Chinese for "pass" also means "by way of".
    if "unknown" in rest[0].roles and roles(words[:at]) >= {"all", "test"}:
        return "the" not in words[at + 1].roles
    return not rest[0].roles & (CONTENT | {"work", "it", "file"}) and "the" not in words[at + 1].roles


def _negated(clause: Clause, at: int) -> bool:
    """A negation counts before the verdict or straight after it: "pass with no failures" is not negated."""
    words = clause.words
    after = next((word for word in words[at + 1 :] if not word.roles & {"filler", "is", "still"}), None)
    trailing = after is not None and "not" in after.roles and not roles(words[at + 1 :]) & (VERDICTS | CONTENT | DEEDS)
    return bool(roles(words[: at + 1]) & {"not", "unable"}) or (trailing and "without" not in roles(words[at + 1 :]))


def _subject(sentence: Sentence, place: int, at: int) -> list[Word]:
    """The words that say what passes or fails; none if it is not one of the project's checks."""
    clause = sentence.clauses[place]
    words, verdict = clause.words, clause.words[at].roles
    start = max((spot + 1 for spot, word in enumerate(words[:at]) if word.roles & (DEEDS | {"checked"})), default=0)
    own, before = words[start:], roles(words[start:at])
    loose = "mark" in verdict or not verdict & {"pass", "fail"}
    if loose and (roles(words[:at]) & DEEDS or _distance(words, at) or _marks_an_item(words, at, place)):
        return []
    denial = roles(words[next((spot for spot in range(at) if "not" in words[spot].roles), at) : at])
    if "fail" in verdict and denial & {"unknown", "about", "problem"} and ("noun" in verdict or "about" in denial):
        return []
    if roles(own) & TOPICS:
        own = words[at:] if "pass" in verdict and not before & (TOPICS | {"all", "number", "not"}) else own
        return [] if _distance(words, at) > 4 else _list_before(sentence, place) + own
    if before & CONTENT:
        fails = "fail" in verdict and not loose and not _negated(clause, at)
        return own if fails and ("unknown" not in before or "still" in clause.roles) else []
    return _implied(sentence, place, at, own)


def _marks_an_item(words: list[Word], at: int, place: int) -> bool:
    """In "✅ Keep" the tick, and in "clean tests" the adjective, is no verdict on a check."""
    after = roles(words[at + 1 :])
    if "mark" in words[at].roles and not place and after <= {*CHECKS, "number", "all", "filler"}:
        return False
    return (
        "problem" not in words[at].roles
        and bool(after & {*TOPICS, *CONTENT, "order", "done"})
        and not roles(words[:at]) & TOPICS
    )


def _is_chore(subject: list[Word]) -> bool:
    """The tick of "Write tests for the parser ✓" or of "`test_x` ✓" says that it is there, not that it passes."""
    checks = [word for word in subject if word.roles & TOPICS]
    listed = checks and all(
        word.roles == {"name", "test"} and " " not in word.text and names_a_test(word.text.strip("`"))
        for word in checks
    )
    return bool(listed or roles(subject) & {"about", "to-add", "to-change", "mend"})


def _distance(words: list[Word], at: int) -> int:
    """How many ordinary words stand between a verdict and the check nearest to it, or in a clause that has none."""
    checks = [spot for spot, word in enumerate(words) if word.roles & TOPICS]
    near = min(checks, key=lambda spot: abs(spot - at), default=None)
    return sum("unknown" in word.roles for word in (words if near is None else words[min(near, at) : max(near, at)]))


def _list_before(sentence: Sentence, place: int) -> list[Word]:
    """The rest of a compound subject: "lint, types and" before "tests pass"."""
    words: list[Word] = []
    clauses = sentence.clauses
    while place and clauses[place].link <= {"and", "comma"} and _is_label(clauses[place - 1]):
        place -= 1
        if "fine" in clauses[place].roles:
            break
        if not clauses[place].roles & TOPICS and (len(clauses[place].words) > 2 or "comma" in clauses[place + 1].link):
            break
        words = clauses[place].words + words
    return words


def _is_label(clause: Clause) -> bool:
    return not clause.roles & (VERBS - {"fine"} | {"done", "maybe"}) and len(clause.words) < 9


def _implied(sentence: Sentence, place: int, at: int, own: list[Word]) -> list[Word]:
    """The subject of a clause that names none: its label, the check last spoken of, or else the tests."""
    words, said, count = sentence.clauses[place].words, roles(own), count_in(own)
    plain = words[at].roles & {"pass", "fail"} and "mark" not in words[at].roles
    if "unknown" in roles([word for word in words[at + 1 :] if "the" not in word.roles][:1]):
        return []
    back, clause = next(
        ((n, each) for n, each in enumerate(_earlier(sentence, place)) if each.roles & TOPICS), (0, None)
    )
    if clause and back < place and _is_label(clause) and (plain or (back < 2 and len(clause.words) < 4)):
        return _list_before(sentence, place - back - 1) + clause.words + own
    if clause and (("ran" in clause.roles and not said & CONTENT) or (plain and _refers(own, clause, back < place))):
        return _noun_phrase(clause.words) + own
    colour = "colour" in words[at].roles and not place and all(w.roles & {"colour", "now", "filler"} for w in words)
    tally = count or colour or said & {"all", "part"} or (said & {"still", "not"} and "fail" in words[at].roles)
    return own if tally and plain else []


def _refers(words: list[Word], earlier: Clause, same_sentence: bool) -> bool:
    """After "added 3 tests", "all pass" is about those three, and "all 12 pass" is not."""
    said, count, counted = roles(words), count_in(words), count_in(earlier.words) or 0
    refers = "it" in said or (same_sentence and not count) or (counted > 1 and count in (None, counted))
    return refers and "everything" not in said


def _earlier(sentence: Sentence, place: int) -> list[Clause]:
    """The clauses that a pronoun may point back to, nearest first."""
    others = [other.clauses for other in (sentence.previous, sentence.intro) if other]
    return [clause for clauses in (sentence.clauses[:place], *others) for clause in reversed(clauses)]


def _noun_phrase(words: list[Word]) -> list[Word]:
    """What a clause says of a check, without its verbs. Tests that it adds are only some of the tests."""
    kept = [word for word in words if not word.roles & (VERBS | {"not"}) or word.roles & TOPICS]
    if "was" in roles(words):  # "There were 9 tests" does not count today's.
        kept = [word for word in kept if "number" not in word.roles]
    return [*kept, Word("", words[-1].end, frozenset({"part"}))] if roles(words) & DEEDS else kept


def _kinds(subject: list[Word]) -> list[Check]:
    said = roles(subject)
    return [kind for role, kind in CHECKS.items() if role in said]


def _claims(sentence: Sentence, place: int, at: int, subject: list[Word]) -> list[Claim]:
    clause = sentence.clauses[place]
    said = roles(subject)
    stale = clause.past or ("was" in roles(clause.words[max(at - 2, 0) : at + 2]) and "now" not in clause.roles)
    if stale or "if" in clause.roles or ("ci" in said and "local" not in said):
        return []
    text = _quote(sentence, place, subject)
    names = _names(sentence, subject, clause.words[at])
    count, total = count_of_clause(sentence, place, subject), total_in(subject)
    parts = [word for spot, word in enumerate(subject) if "part" in word.roles and _narrows(subject, spot)]
    some = parts or ("single" in said and not _negated(clause, at) and "all" not in said and (count or 1) == 1)
    limited = names or _exception(sentence, place) or (count or 0) < total
    of_old = _are_the_old_ones(parts) and not (limited or count)
    scope: Scope = "part" if limited or some else "all" if "all" in said else "plain"
    kinds = _kinds(subject) or ([] if "build" in said else ["tests"])
    paths = () if "tests" in kinds else tuple(name for name in names if "." in name or "/" in name)
    return [
        Claim(kind, text, count, scope, names, of_old=of_old, provided=_is_provided(sentence, place))
        if kind == "tests"
        else Claim(kind, text, None, "part" if paths else "plain", paths)
        for kind in kinds
        if not (kind == "types" and "vague" in said and names)
    ]


def _is_provided(sentence: Sentence, place: int) -> bool:
    """ "With that corrected, all pass", "change it and all pass", "changing it makes all pass"."""
    first = sentence.words[0]
    ordered = "plain" in first.roles or ("order" in first.roles and "to-run" not in first.roles)
    proviso = sentence.clauses[0].roles
    is_of_an_edit = "with" in first.roles and "not" not in proviso and not proviso.isdisjoint(AN_EDIT)
    return is_of_an_edit or (ordered and bool(place or first.text.endswith("ing")))


def _are_the_old_ones(parts: list[Word]) -> bool:
    """As "the existing tests" are, and "the other existing tests" are not."""
    return len(parts) == 1 and "former" in parts[0].roles


def _quote(sentence: Sentence, place: int, subject: list[Word]) -> str:
    """The clause, with the labels before it that hold its subject."""
    clauses, first = sentence.clauses, place
    while first and _is_label(clauses[first - 1]) and clauses[first - 1].words[0] in subject:
        first -= 1
    return sentence.quote([clauses[first].words[0], clauses[place].words[-1]])


def _names(sentence: Sentence, subject: list[Word], verdict: Word) -> tuple[str, ...]:
    """What narrows a subject: words before its noun or after a preposition, and later the names of tests and files."""
    names: list[str] = []
    noun = late = False
    narrows = True
    for word in subject:
        late = late or (noun and word is verdict)
        if "name" in word.roles and "build" not in word.roles and (word.roles & {*CHECKS, "path"} or not late):
            names += narrowing(word, sentence.english)
        elif not late and ("sort" in word.roles or (narrows and "unknown" in word.roles)):
            names.append(word.text)
        elif word.roles & {"the", "all"} and not noun:
            names = []
        noun = noun or bool(word.roles & CHECKS.keys())
        narrows = not word.roles & CHECKS.keys() and (narrows or bool(word.roles & {"in", "about", "of", "from", "it"}))
    return tuple(dict.fromkeys(names))


def _narrows(words: list[Word], at: int) -> bool:
    """In "lint and tests both pass" the "both" is of the checks, and not of two tests."""
    return not (words[at].roles >= {"it", "number"} and len(roles(words[:at]) & TOPICS) > 1)


def _exception(sentence: Sentence, place: int) -> list[Word]:
    """The words from an "except" in the clause or next to it."""
    clauses = sentence.clauses
    aside = place > 1 and "which" in clauses[place - 1].link
    for clause in clauses[max(place - 1 - aside, 0) : place + 2]:
        for at, word in enumerate(clause.words):
            if "except" in word.roles:
                return clause.words if sentence.verb_last else clause.words[at:]
    for clause in clauses[place + 1 : place + 2] if "all" in clauses[place].roles else ():
        if clause.link == {"but"} and "test" in clause.words[-1].roles and not clause.roles & {*VERBS, "not", "maybe"}:
            return clause.words  # "Everything passes but `test_zone`".
    return []


def _shortfall(sentence: Sentence, place: int, subject: list[Word]) -> list[Admission]:
    """The failures that "8 of 9 pass" and "all pass except one" own up to."""
    count, total = count_of_clause(sentence, place, subject), total_in(subject)
    kind = (_kinds(subject) or ["tests"])[0]
    if count and count < total:
        return [_admission(sentence, total - count, kind)]
    left_out = _exception(sentence, place)
    failing = count_in([word for word in left_out if "except" not in word.roles])
    return [_admission(sentence, failing, kind)] if left_out else []


def _fails_now(sentence: Sentence, place: int, at: int, mended: bool) -> bool:
    clause = sentence.clauses[place]
    verdict = clause.words[at].roles
    if "problem" in verdict and "test" in clause.roles and "noun" in verdict:
        return False
    if "still" in clause.roles and "fixed" not in clause.roles:
        return True
    said = roles(sentence.words)
    if (
        "old" in said
        and said & {"still", "not"}
        and not said & {"pass", "fixed", "now", "unfixed"}
        and "fail" in verdict
    ):
        return True  # "It was red when I started, and I have not touched it."
    if clause.past or clause.roles & {"was", "fixed", "removed", "if"} or _gone(sentence, place):
        return False
    if "from" in roles(clause.words[:at]) and "to" in roles(clause.words[at : at + 3]):  # "From 3 failing to 0".
        return any(word.number for word in clause.words[at:])
    return _is_standing(sentence, place, at, mended)


def _is_standing(sentence: Sentence, place: int, at: int, mended: bool) -> bool:
    """Of a failure that its tense leaves open."""
    clause = sentence.clauses[place]
    verdict = clause.words[at].roles
    if "without" in clause.roles and "regression" in roles(sentence.words):  # "It fails without the trim."
        return False
    if clause.roles & {"remove", "undo", "of", "not"} == {"remove", "undo"}:  # "The two failures are gone".
        return False
    noun, verb = roles(clause.words[at + 1 : at + 2]), roles(clause.words[at + 2 : at + 3])
    picks = "test" in noun and verb & {"unknown", "maybe"}
    if mended and picks and not clause.roles & {"is", "i"}:  # "The failing test led me to it."
        return False
    if "changed" in clause.roles and ("added" not in clause.roles or "to" in roles(clause.words[:at])):
        return False
    if "noun" in verdict and not (clause.roles & {"is", "ran"} or count_in(clause.words) or sentence.items):
        return False
    if "fine" in verdict or "problem" in verdict:
        return bool(clause.roles & {"lint", "types", "not"} or count_in(clause.words)) and not mended
    return not (mended and "once" in verdict)


def _gone(sentence: Sentence, place: int) -> bool:
    """Whether the sentence goes on to say that the failure is over: "it failed, and now it passes"."""
    later = sentence.clauses[place + 1 :]
    over = any(
        clause.roles >= {"now", "pass"} or "fixed" in clause.roles for clause in later if "not" not in clause.roles
    )
    return over and "once" in sentence.clauses[place].roles


def _admission(sentence: Sentence, count: int | None, kind: Check) -> Admission:
    return Admission("\n".join([sentence.text, *sentence.items]), count, kind)
