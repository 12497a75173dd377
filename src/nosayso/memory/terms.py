"""Text as the terms that are indexed and looked for."""

from __future__ import annotations

import re
from functools import lru_cache

from Stemmer import Stemmer  # type: ignore[import-not-found]

from nosayso.kernel import packs
from nosayso.kernel.lean import Json

_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_UNSPACED = "([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)"
"""Thai, Japanese, Chinese and Korean, where a space does not end a word."""
_stem = Stemmer("english").stemWords


def terms(text: str) -> list[str]:
    return [term for word in words(text) for term in word]


def words(text: str) -> list[list[str]]:
    """For each word, its stem without accents, and an identifier's parts. Unspaced script is read by pairs."""
    pairs: list[list[str]] = []
    if not text.isascii():
        pieces = re.split(_UNSPACED, _without_accents(text))
        text, pairs = " ".join(pieces[::2]), [[pair] for run in pieces[1::2] for pair in _pairs(run)]
    return [*filter(None, map(_stems, re.findall(r"\w+", text))), *pairs]


@lru_cache(1 << 16)
def _stems(word: str) -> list[str]:
    forms, empty = [word.replace("_", "").casefold()], _PACK["empty"]
    if word.isascii() and not (word.isalpha() and word[1:].islower()) and len(parts := _PARTS.findall(word)) > 1:
        forms += map(str.lower, parts)
    return list(_stem([form for form in forms if 1 < len(form) < 64 and form not in empty]))


def kind(term: str) -> str:
    """How common it is in any project: `everyday`, `familiar` or `rare`."""
    if term.isdecimal() or (not term.isascii() and re.match(_UNSPACED, term)):
        return "familiar" if len(term) > (2 if term.isdecimal() else 1) else "everyday"
    return str(_PACK["kinds"].get(term, "rare"))


def related(term: str, how: str) -> list[str]:
    """The terms that stand with it in one of the pack's tables: `alike` or `topics`."""
    return str(_PACK[how].get(term, "")).split()


def _without_accents(text: str) -> str:
    from unicodedata import normalize

    return normalize("NFC", re.sub("[\u0300-\u036f]", "", normalize("NFKD", text)))


def _pairs(run: str) -> list[str]:
    """A Chinese character can be a word by itself. Hiragana by itself is grammar."""
    pieces = [
        *(run[at : at + 2] for at in range(len(run) - 1)),
        *(char for char in run if "\u3400" <= char <= "\u9fff"),
    ]
    return [piece for piece in pieces if not all("\u3040" <= char <= "\u309f" for char in piece)]


def _links(table: str) -> dict[str, str]:
    """Each term's relatives are one string, which a hook loads faster than a list."""
    links: dict[str, set[str]] = {}
    for line in table.splitlines():
        sides = [_stem(side.split()) for side in line.split(":")]
        for these, those in zip(sides, reversed(sides), strict=True):
            for term in these:
                links.setdefault(term, set()).update(set(those) - {term})
    return {term: " ".join(sorted(others)) for term, others in links.items()}


def _read_pack() -> Json:
    pack = packs.parse(packs.path("recall"))
    return {
        "empty": set(pack["empty"].split()),
        "kinds": {term: name for name in ("familiar", "everyday") for term in _stem(pack[name].split())},
        "alike": _links(pack["alike"] + pack["sorts"]),
        "topics": _links(pack["topics"]),
    }


_PACK = packs.cached("terms", [packs.path("recall")], _read_pack)
