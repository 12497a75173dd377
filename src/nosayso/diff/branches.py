"""A branch or a table entry, as the literals that select it and the literals that it gives."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from ast_grep_py import SgNode

from nosayso.diff import files, tokens
from nosayso.diff.source import Source, Unit
from nosayso.kernel.lean import Record

_EQUALITY = re.compile(r"==|\bin[(\[{]|\.(?i:equals?|eq|deepequal|starts_?with|includes|contains)\(")
_JOINED = re.compile(r'"[\[(]?\d+(?:(?:, ?|[ /|:;_-])\d+)+[\])]?')
_REFUSAL = frozenset(("raise", "throw", "panic", "Err", "Errorf", "errors", "bail", "continue"))


class Branch(Record):
    node: SgNode
    keys: frozenset[str]
    """The literals that select it."""
    answers: frozenset[str]
    """The literals that it gives, if it gives nothing else."""
    subject: frozenset[str]
    """The names that the keys are compared with."""
    text: str

    @property
    def telling(self) -> set[str]:
        """The keys other than those at the edge of any domain, such as 0 and the empty string."""
        return {
            key for key in self.keys if re.search(r"\w", key) and key not in ("0", "1", "2", "true", "false", "null")
        }

    @property
    def is_enumerated(self) -> bool:
        """Whether it is about one of a few values that each have a meaning, such as a status or a month."""
        known = files.pack()["constants"]
        return any(re.search(known["enumerated"], name) for name in self.subject) or all(
            re.match(known["keywords"], key) for key in self.telling
        )

    @property
    def is_particular(self) -> bool:
        """Several values at once, or a phrase: no real rule is about such a case."""
        numbers = [key for key in self.telling if key[0] != '"']
        several = len(self.keys) > 1 and not re.search(r"\bor\b|\|\||\bin\b|includes|ontains|^case|\|", self.text)
        return (several and bool(numbers)) or any(re.search(r"\w\W* \W*\w", key) for key in self.keys)


def numbers_in(key: str) -> frozenset[str]:
    return frozenset(re.findall(r"\d+", key) if _JOINED.fullmatch(key) else ())


def constants_of(source: Source) -> dict[str, list[str]]:
    """The values of those that hold nothing but literals."""
    found = {unit.name: source.tokens(unit.node) for unit in source.units if _is_small_constant(unit)}
    values = {name: words[words.index("=") + 1 :] for name, words in found.items() if "=" in words}
    return {name: value for name, value in values.items() if tokens.literals(value) and not tokens.names(value)}


def _is_small_constant(unit: Unit) -> bool:
    return unit.kind == "constant" and len(unit.text) < 200


def resolved(words: Sequence[str], constants: Mapping[str, list[str]]) -> list[str]:
    return [each for word in words for each in constants.get(word, [word])]


def branch_of(source: Source, node: SgNode, constants: Mapping[str, list[str]]) -> Branch | None:
    key = node.get_match("KEY")
    text = (selector := key or node["WHEN"]).text()
    if not re.search(r"""["'`\d]""", text) and constants.keys().isdisjoint(re.findall(r"\w+", text)):
        return None
    named = source.tokens(selector)
    when = resolved(named, constants)
    if "%" in when or not (key or _EQUALITY.search(tokens.code(when))):
        return None
    then = resolved(source.tokens(node["THEN"]), constants)
    if not _REFUSAL.isdisjoint(then):
        return None
    computed = any(re.match(r"[a-z_]", word) and not _keeps_constant(then, at) for at, word in enumerate(then))
    answers = frozenset(() if computed else tokens.literals(then))
    branch = Branch(node, frozenset(inputs_in(when)), answers, tokens.names(() if key else named), tokens.code(when))
    return branch if branch.telling else None


def _keeps_constant(words: Sequence[str], at: int) -> bool:
    """Whether a name leaves a value constant: a keyword, a conversion, a field's label or what is assigned to."""
    word, after = words[at], words[at + 1 : at + 2]
    return tokens.is_literal(word) or word in files.pack()["constants"]["words"] or after in (["="], [":"])


def inputs_in(words: Sequence[str]) -> Iterator[str]:
    """The literals, other than those that name a field."""
    padded = ["", "", *words, ""]
    for first, before, word, after in zip(padded, padded[1:], words, padded[3:], strict=False):
        subscript = before == "[" and after == "]" and (first in ")]" or first.isidentifier()) and first != "in"
        names_field = word[0] == '"' and (
            subscript or (first, before) == ("get", "(") or (after == ":" and before in "{,")
        )
        if tokens.is_literal(word) and not names_field:
            yield word
