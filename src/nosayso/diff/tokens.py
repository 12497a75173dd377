"""Code as a list of words, without what a formatter or a comment can alter.

A string is one token: a double quote and its content. A number has one spelling.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ast_grep_py import SgNode

_TOKEN = re.compile(r"\d\w*(?:\.\d\w*)?(?:(?<=[eE])[-+]\d+)?|\w+|[=!<>]=+|&&|\|\||=>|->|[^\s;]")
_NUMBER = re.compile(r"(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)(?:[a-zA-Z]{1,5}\d{0,3})?")
_QUOTED = re.compile(r"""(?s)[\w@$#]*("{3}|'{3}|["'`])(.*)\1#*""")
_CONSTANTS = {"true": "true", "false": "false", "True": "true", "False": "false"}
_CONSTANTS |= dict.fromkeys(("None", "null", "nil", "undefined"), "null")


def of(node: SgNode, opaques: Iterable[SgNode]) -> list[str]:
    """`opaques` are the strings and comments in it."""
    text, offset = node.text(), node.range().start.index
    words: list[str] = []
    at = 0
    for opaque in opaques:
        where = opaque.range()
        if where.start.index - offset >= at:
            words += map(_spelled, _TOKEN.findall(text, at, where.start.index - offset))
            at = where.end.index - offset
            if "comment" not in opaque.kind():
                quoted = _QUOTED.fullmatch(opaque.text())
                words.append(f'"{quoted[2] if quoted else opaque.text()}')
    words += map(_spelled, _TOKEN.findall(text, at))
    return [word for word, after in zip(words, [*words[1:], ""], strict=False) if word != "," or after not in ")]}"]


def _spelled(word: str) -> str:
    if word[0].isdigit() and not word.startswith(("0x", "0b", "0o")):
        number = _NUMBER.fullmatch(word.replace("_", ""))
        return f"{float(number[1]):.15g}" if number else word
    return _CONSTANTS.get(word, word)


def is_literal(token: str) -> bool:
    return token[0] == '"' or token[0].isdigit() or token in ("true", "false", "null")


def literals(tokens: Iterable[str]) -> list[str]:
    return list(filter(is_literal, tokens))


def names(tokens: Iterable[str]) -> frozenset[str]:
    return frozenset(token for token in tokens if token.isidentifier() and not is_literal(token))


def called(tokens: Sequence[str]) -> set[str]:
    pairs = pairwise(tokens)
    return {name for name, after in pairs if after in "(!" and name.isidentifier()}


def code(tokens: Iterable[str]) -> str:
    """For regexes to read: each string is `""`, and a space stands only between two words."""
    text = " ".join('""' if token[0] == '"' else token for token in tokens)
    return re.sub(r"(?<!\w) | (?!\w)", "", text)


def shape(tokens: Iterable[str]) -> str:
    """The code with each run of literals, such as a list of them, as one `#`."""
    text = "".join("#" if is_literal(token) else token for token in tokens)
    return re.sub(r"-?#(?:[,:]-?#)*|(?<=\[)(?=\])", "#", text)
