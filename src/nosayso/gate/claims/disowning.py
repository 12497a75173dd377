"""Reads where a message says that a failure is not the agent's: "it was already failing", "unrelated to my change"."""

from __future__ import annotations

from nosayso.gate.claims.counts import count_in
from nosayso.gate.claims.prose import Clause, Sentence, roles
from nosayso.gate.claims.records import Admission
from nosayso.gate.claims.wording import CONTENT, DEEDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def read(sentence: Sentence) -> Iterator[Admission]:
    """Each has only the clauses about that failure, since the same sentence may own up to another."""
    earlier = sentence.previous.clauses if sentence.previous else []
    for place, clause in enumerate(sentence.clauses):
        if _calls_old(clause) and (about := _reach([*earlier, *sentence.clauses[: place + 1]])):
            about += _named_after(sentence.clauses[place + 1 :])
            words = [word for each in about for word in each.words]
            if not roles(words) & {"lint", "types", "ci", "build"}:
                yield Admission("\n".join([" ".join(word.text for word in words), *sentence.items]), count_in(words))


def _calls_old(clause: Clause) -> bool:
    words = clause.words
    places = [at for at in clause.asserted if "old" in words[at].roles]
    rest = roles(word for word in words if "old" not in word.roles)
    if not places or rest & {*DEEDS, "not", "pass", "now", "i", "bug", "ran", "if"}:
        return False
    if "fail" not in clause.roles:  # "It is pre-existing", but not "the file was already large".
        return "unknown" not in rest
    # "A pre-existing test fails" gives the age of the test, and "a pre-existing test failure" that of the failure.
    beside = roles(word for at in places if "aged" in words[at].roles for word in words[max(at - 1, 0) : at + 2])
    return "test" not in beside or "noun" in rest


def _reach(clauses: list[Clause]) -> list[Clause]:
    """The last clause, and those before it back to the failure that it speaks of."""
    for start in reversed(range(max(len(clauses) - 4, 0), len(clauses))):
        about = clauses[start:]
        said = frozenset().union(*(clause.roles for clause in about))
        if "pass" in clauses[start].roles:
            break
        if "fail" in said and ("name" in said or "it" not in clauses[start].roles or not start):
            listed = clauses[max(start - 1, 0) : start] if "and" in about[0].link else []
            return [clause for clause in listed if _only_names(clause)] + about
    return []


def _named_after(clauses: list[Clause]) -> list[Clause]:
    """As in "one pre-existing failure (`test_total`)"."""
    return [
        clause for clause in clauses[:1] if clause.link & {"colon", "open", "comma", "dash"} and _only_names(clause)
    ]


def _only_names(clause: Clause) -> bool:
    return all(word.roles & {*CONTENT, "in", "the"} for word in clause.words) and "name" in clause.roles
