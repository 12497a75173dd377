"""Reads what a sentence says of the tests, the linter and the type checker: that they pass, or that they fail."""

from __future__ import annotations

from nosayso.gate.claims.prose import Clause, Sentence, roles
from nosayso.gate.claims.records import Admission, Claim
from nosayso.gate.claims.wording import Word, narrowing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.gate.claims.records import Check, Scope

CHECKS: dict[str, Check] = {"test": "tests", "lint": "lint", "types": "types"}
TOPICS = frozenset({*CHECKS, "ci", "build"})
VERDICTS = frozenset({"pass", "fine", "fail", "problem"})
DEEDS = frozenset({"fixed", "changed", "committed", "pushed"})
VERBS = VERDICTS | DEEDS | {"is", "was", "i", "ran"}
CONTENT = frozenset({"unknown", "name"})


def read(sentence: Sentence, mended: bool) -> list[Claim | Admission]:
    """`mended` tells that a later sentence reports a fix, which makes "it failed" a story of the past."""
    found: list[Claim | Admission] = []
    for place, clause in enumerate(sentence.clauses):
        at = _verdict(clause)
        if at is None or not (subject := _subject(sentence, place, at)):
            continue
        verdict = clause.words[at].roles
        if bool(verdict & {"pass", "fine"}) != _negated(clause, at):
            said = {each.kind for each in found if isinstance(each, Claim)}
            claims = _claims(sentence, place, at, subject)
            echo = not clause.roles & CHECKS.keys() and not verdict & {"pass"}
            found += [claim for claim in claims if not (echo and claim.kind in said)]
            found += _shortfall(sentence, place, subject) if claims else []
        elif _fails_now(sentence, place, at, mended):
            count = count_in(clause.words) or (None if clause.roles & TOPICS else _count(sentence, place, subject))
            found += [_admission(sentence, count, kind) for kind in _kinds(subject) or ["tests"]]
    return found


def _verdict(clause: Clause) -> int | None:
    """The place of the word that gives the clause's verdict: "the failing test passes" is about passing."""
    for wanted in ("pass", "fail", "problem", "fine"):
        for at in reversed(clause.asserted):
            if wanted in clause.words[at].roles and (wanted in ("fail", "problem") or _intransitive(clause.words, at)):
                return at
    return None


def _intransitive(words: list[Word], at: int) -> bool:
    """Tells "the tests pass" from "the tests pass a config" and "a second pass"."""
    if at and "the" in words[at - 1].roles and "number" not in words[at - 1].roles:
        return False
    rest = [word for word in words[at + 1 :] if not word.roles & {"the", "all", "number", "filler"}]
    if not rest or rest[0].roles & TOPICS:
        return True
    return not rest[0].roles & (CONTENT | {"work", "it", "file"}) and "the" not in words[at + 1].roles


def _negated(clause: Clause, at: int) -> bool:
    """A negation counts before the verdict or straight after it: "pass with no failures" is not negated."""
    words = clause.words
    after = next((word for word in words[at + 1 :] if not word.roles & {"filler", "is", "still"}), None)
    trailing = after is not None and "not" in after.roles and not roles(words[at + 1 :]) & (VERDICTS | CONTENT | DEEDS)
    return "not" in roles(words[: at + 1]) or (trailing and "without" not in roles(words[at + 1 :]))


def _subject(sentence: Sentence, place: int, at: int) -> list[Word]:
    """The words that say what passes or fails; none if it is not one of the project's checks."""
    clause = sentence.clauses[place]
    words, verdict = clause.words, clause.words[at].roles
    start = max((spot + 1 for spot, word in enumerate(words[:at]) if word.roles & (DEEDS | {"checked"})), default=0)
    own = words[start:]
    if not verdict & {"pass", "fail"} and (start and clause.roles & DEEDS or _far_apart(words, at)):
        return []
    if roles(own) & TOPICS:
        return [] if _far_apart(words, at, 4) else _list_before(sentence, place) + own
    if roles(words[start:at]) & CONTENT:
        named = "fail" in verdict and not _negated(clause, at) and "unknown" not in roles(words[start:at])
        return own if named or (clause.roles >= {"still", "fail"} and not _negated(clause, at)) else []
    return _implied(sentence, place, at, own)


def _far_apart(words: list[Word], at: int, most: int = 0) -> bool:
    """Whether other matter stands between a verdict and the check nearest to it."""
    checks = [spot for spot, word in enumerate(words) if word.roles & TOPICS]
    near = min(checks, key=lambda spot: abs(spot - at), default=at)
    return sum("unknown" in word.roles for word in words[min(near, at) : max(near, at)]) > most


def _list_before(sentence: Sentence, place: int) -> list[Word]:
    """The rest of a compound subject: "lint, types and" before "tests pass"."""
    words: list[Word] = []
    clauses = sentence.clauses
    while place and clauses[place].link <= {"and", "comma"} and _is_label(clauses[place - 1]):
        place -= 1
        if not clauses[place].roles & TOPICS and (len(clauses[place].words) > 2 or "comma" in clauses[place + 1].link):
            break
        words = clauses[place].words + words
    return words


def _is_label(clause: Clause) -> bool:
    return not clause.roles & (VERBS - {"fine"} | {"done"}) and len(clause.words) < 9


def _implied(sentence: Sentence, place: int, at: int, own: list[Word]) -> list[Word]:
    """The subject of a clause that names none: its label, the check last spoken of, or else the tests."""
    said, verdict = roles(own), sentence.clauses[place].words[at].roles
    for back, clause in enumerate(_earlier(sentence, place)):
        if not clause.roles & TOPICS:
            continue
        near = back < place
        if near and _is_label(clause) and (verdict & {"pass", "fail"} or not said & CONTENT):
            return _list_before(sentence, place - back - 1) + clause.words + own
        if "ran" in clause.roles and not said & CONTENT:
            return _noun_phrase(clause.words) + own
        count, counted = count_in(own), count_in(clause.words)
        refers = "it" in said or (near and not count) or (counted and counted > 1 and count in (None, counted))
        if refers and verdict & {"pass", "fail"} and "everything" not in said:
            return _noun_phrase(clause.words) + own
        break
    tally = said & {"number", "all", "part"} or (said & {"still", "not"} and "fail" in verdict)
    return own if tally and verdict & {"pass", "fail"} and "unknown" not in roles(own[: at + 2]) else []


def _earlier(sentence: Sentence, place: int) -> list[Clause]:
    """The clauses that a pronoun may point back to, nearest first."""
    others = [other.clauses for other in (sentence.previous, sentence.intro) if other]
    return [clause for clauses in (sentence.clauses[:place], *others) for clause in reversed(clauses)]


def _noun_phrase(words: list[Word]) -> list[Word]:
    """What a clause says of a check, without its verbs. Tests that it adds are only some of the tests."""
    kept = [word for word in words if not word.roles & (VERBS | {"not"}) or word.roles & TOPICS]
    return [*kept, Word("", words[-1].end, frozenset({"part"}))] if roles(words) & DEEDS else kept


def _kinds(subject: list[Word]) -> list[Check]:
    said = roles(subject)
    return [kind for role, kind in CHECKS.items() if role in said]


def _claims(sentence: Sentence, place: int, at: int, subject: list[Word]) -> list[Claim]:
    clause = sentence.clauses[place]
    said = roles(subject)
    stale = clause.past or ("was" in clause.roles and "now" not in clause.roles)
    if stale or "if" in clause.roles or ("ci" in said and "local" not in said):
        return []
    kinds = _kinds(subject) or ([] if "build" in said else ["tests"])
    first = min(word.start for word in subject if word in sentence.words)
    text = sentence.line[first : clause.words[-1].end]
    names = _names(sentence, subject, clause.words[at])
    count, total = _count(sentence, place, subject), _total(subject)
    limited = names or "part" in said or _exception(sentence, place) or (count and total and count < total)
    scope: Scope = "part" if limited else "all" if "all" in said else "plain"
    return [
        Claim(kind, text, count, scope, names) if kind == "tests" else Claim(kind, text, None, "plain", ())
        if len(kinds) > 1
        else Claim(kind, text, None, scope, names)
        for kind in kinds
    ]  # fmt: skip


def _names(sentence: Sentence, subject: list[Word], verdict: Word) -> tuple[str, ...]:
    """What narrows a subject: its ordinary words and names. After the verdict, only names of tests and files do."""
    names: list[str] = []
    for word in subject:
        if word.start > verdict.start and word in sentence.words and not word.roles & {"test", "path"}:
            continue
        if "name" in word.roles and not word.roles & {"build"} and (word.roles & {"test"} or not word.roles & TOPICS):
            names += narrowing(word, sentence.english)
        elif word.roles & {"unknown", "sort"}:
            names.append(word.text)
    return tuple(dict.fromkeys(names))


def count_in(words: list[Word]) -> int | None:
    """The number that counts tests, as opposed to seconds, files or versions."""
    counts = [word.number for at, word in enumerate(words) if word.number and _counts(words, at)]
    return None if not counts else min(counts) if "of" in roles(words) else counts[0]


def _counts(words: list[Word], at: int) -> bool:
    if "number" not in words[at].roles or (at and words[at - 1].roles & {"unit", "in", "name"} == {"unit"}):
        return False
    for word in words[at + 1 : at + 7]:
        if word.roles & (VERDICTS | {"test", "of"}):
            return True
        if word.roles & {"unit", "file", "in", "to", "about"}:
            return False
    return not roles(words[at + 1 :]) & CONTENT and not (at and words[at - 1].roles & {"in", "to", "unknown"})


def _count(sentence: Sentence, place: int, subject: list[Word]) -> int | None:
    """The count in the clause, in its subject, or straight after it: "tests pass (12/12)"."""
    after = sentence.clauses[place + 1 : place + 2]
    bare = after and after[0].link & {"open", "colon"} and after[0].roles <= {"number", "test", "of", "all", "filler"}
    return count_in(sentence.clauses[place].words) or count_in(subject) or (count_in(after[0].words) if bare else None)


def _total(words: list[Word]) -> int | None:
    """The 9 of "8/9" and of "8 of 9"."""
    numbers = [word for word in words if "number" in word.roles and word.number]
    if numbers and "/" in numbers[0].text:
        return int(numbers[0].text.partition("/")[2].replace(",", "")[:9] or 0)
    return max(word.number or 0 for word in numbers) if len(numbers) == 2 and "of" in roles(words) else None


def _exception(sentence: Sentence, place: int) -> list[Word]:
    """The words from an "except" in the clause or next to it."""
    for clause in sentence.clauses[max(place - 1, 0) : place + 2]:
        for at, word in enumerate(clause.words):
            if "except" in word.roles:
                return clause.words if sentence.verb_last else clause.words[at:]
    return []


def _shortfall(sentence: Sentence, place: int, subject: list[Word]) -> list[Admission]:
    """The failures that "8 of 9 pass" and "all pass except one" own up to."""
    count, total = _count(sentence, place, subject), _total(subject)
    kind = (_kinds(subject) or ["tests"])[0]
    if count and total and count < total:
        return [_admission(sentence, total - count, kind)]
    left_out = _exception(sentence, place)
    return [_admission(sentence, count_in(left_out), kind)] if left_out else []


def _fails_now(sentence: Sentence, place: int, at: int, mended: bool) -> bool:
    clause = sentence.clauses[place]
    verdict = clause.words[at].roles
    if "still" in clause.roles and "fixed" not in clause.roles:
        return True
    if clause.past or clause.roles & {"was", "fixed", "removed", "if"} or _gone(sentence, place):
        return False
    if "changed" in clause.roles and "added" not in clause.roles:
        return False
    if "fine" in verdict or "problem" in verdict:
        return bool(clause.roles & {"lint", "types", "number", "not"}) and not mended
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
