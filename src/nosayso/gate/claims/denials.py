"""Reads what a sentence says was not done: not committed, not pushed, not run, not changed."""

from __future__ import annotations

from nosayso.gate.claims.prose import Sentence, roles
from nosayso.gate.claims.wording import CHECKS, CONTENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.gate.claims.records import Kind

ACTS: dict[Kind, frozenset[str]] = {
    "committed": frozenset({"committed", "to-commit"}),
    "pushed": frozenset({"pushed", "to-push"}),
    "changed": frozenset({"changed", "to-change"}),
    "fixed": frozenset({"fixed"}),
}
RUNS = frozenset({"ran", "to-run"})
ADDS = frozenset({"added", "to-add"})
VERBS = RUNS.union(ADDS, {"tested"}, *ACTS.values())
NEGATIONS = frozenset({"not", "unable"})


def read(sentence: Sentence) -> list[Kind]:
    return [
        kind
        for place, clause in enumerate(sentence.clauses)
        if clause.roles & VERBS and not clause.past and "which" not in clause.link
        for at in clause.asserted
        if clause.words[at].roles & VERBS and is_denied(sentence, place, at)
        for kind in _kinds(sentence, place, at)
    ]


def is_denied(sentence: Sentence, place: int, at: int) -> bool:
    clause = sentence.clauses[place]
    verb, before, after = clause.words[at].roles, clause.words[:at], clause.words[at + 1 :]
    if sentence.verb_last:
        return "undone" in verb or bool(roles([*before[-4:], *after[:3]]) & NEGATIONS)
    if roles(before) & {"unknown", "other"} and "i" not in clause.roles:  # "The hook never pushed".
        return False
    if "undone" in verb:  # "X is uncommitted", but not "branches with uncommitted work".
        noun = roles(after[:1])
        return not noun & CONTENT and (not noun & {"work", "file"} or bool(clause.roles & {"still", "is"}))
    if not before:
        return _goes_on_denying(sentence, place)
    if "bare" in verb and "to-run" not in verb:  # These are also nouns and orders: "no commit", "don't push".
        return bool(roles(before[-2:]) & {"did", "without", "unable"})
    return bool(roles(before[-4:]) & NEGATIONS)


def _goes_on_denying(sentence: Sentence, place: int) -> bool:
    """The second verb of "not committed or pushed"."""
    link, earlier = sentence.clauses[place].link, sentence.clauses[place - 1]
    shared = "or" in link or (link <= {"and"} and earlier.words[-1].roles & VERBS)
    return bool(place and shared and earlier.roles & NEGATIONS)


def _kinds(sentence: Sentence, place: int, at: int) -> list[Kind]:
    clause = sentence.clauses[place]
    verb, said = clause.words[at].roles, clause.roles
    if verb & RUNS:
        for more in sentence.clauses[place + 1 : place + 2]:
            said |= more.roles if "or" in more.link else frozenset()
        if "it" in clause.words[-1].roles:  # "The tests should pass, but I couldn't run them."
            said |= roles(sentence.words)
        return [kind for role, kind in CHECKS.items() if role in said]
    if "tested" in verb:
        return [] if said & {"about", "in"} else ["tests"]
    if verb & ADDS:
        return ["added-tests"] if "test" in said else []
    # "I did not change the API" leaves the rest changed, while one uncommitted file is worth knowing of.
    rest = roles(clause.words[:at] + clause.words[at + 1 :])
    narrow = rest & {*CONTENT, "test", "part", "it", "git"} or (place and not rest & {"i", "file"})
    wanted = () if "not-git" in said else ("committed", "pushed") if narrow else ACTS
    return [kind for kind, forms in ACTS.items() if verb & forms and kind in wanted]
