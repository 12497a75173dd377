"""Whether a message hints at any trouble. Failures are told in endless ways, but few do without "not" or "but"."""

from __future__ import annotations

from nosayso.gate.claims import prose
from nosayso.gate.claims.lexicon import Lexicon
from nosayso.gate.claims.wording import UNKNOWN

TROUBLE = frozenset({"not", "still", "unable", "unfinished", "except", "fail", "ails", "forbid", "pending"})
LISTED_SHARE = 0.2
"""Text with fewer of its words in the packs is in a language that has none."""


def has_any(message: str) -> bool:
    """A message that cannot be read may well have one."""
    sentences = prose.sentences(message, Lexicon("roles", "acts"))
    plain = [word for each in sentences for word in each.words if word.text[0].isalpha() and "name" not in word.roles]
    if sum(word.roles is not UNKNOWN for word in plain) < LISTED_SHARE * len(plain):
        return True
    return any(each.asks or any(map(_is_troubled, each.clauses)) for each in sentences)


def _is_troubled(clause: prose.Clause) -> bool:
    if clause.past or ("was" in clause.roles and not clause.roles & {"i", "unable"}):
        return False
    return "but" in clause.link or bool(clause.roles & TROUBLE) or clause.roles >= {"i", "maybe"}
