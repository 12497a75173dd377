"""The wording packs, compiled into a cache of which a stop unpacks only the languages that it meets."""

from __future__ import annotations

import _sre  # type: ignore[import-not-found, unused-ignore]
import marshal
import os

from nosayso.kernel import packs
from nosayso.kernel.lean import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Iterable

LETTER = "[0-9A-Za-z_À-ɏΆ-ӿḀ-ỿ]"
# Each Chinese or Japanese character is a token, so that one phrase table serves every script.
TOKEN = (
    r"""``.{1,300}?``|`[^`]+`|"[^"]{1,300}"|(?<!\w)'[^']{2,300}'(?!\w)|[“„«「][^”“»」]{1,300}[”“»」]"""
    rf"|\./\.\.\.|\d+(?:,\d\d\d){{1,3}}|\.?/?{LETTER}+(?:[-./:]{{1,2}}{LETTER}+)*/?|\S"
)
TELLING = """pass fine fail problem fixed changed committed pushed done unable unfinished asks ran tested undone bare
remove skip exclude edit fix rename trace stale regression spec single sound vouches reverts particle changes"""
"""A message with no phrase in one of these roles, and no question mark, says nothing to the gate."""
SHELVES = 64


class Lexicon:
    def __init__(self, *tables: str) -> None:
        files = packs.files_in(os.path.join(packs.FOLDER, "wording"))
        self._kept = packs.cached(f"wording {tables}", [*files, __file__], lambda: _compile(files, tables))
        self._unpacked: dict[str, Json] = {}
        self._listing: dict[str, list[str]] = {}
        self.token: re.Pattern[str] = _sre.compile(TOKEN, *self._kept["token"], 0, {}, (None,))

    def __getitem__(self, name: str) -> Json:
        if name not in self._unpacked:
            self._unpacked[name] = marshal.loads(self._kept["packed"][name])
        return self._unpacked[name]

    def may_tell(self, message: str) -> bool:
        """A quick look that spares a short message of small talk the full reading."""
        keys = set(self.token.findall(key_of(message.replace("`", " ").replace("*", ""))))
        cued = any(f" {key} " in self._kept["cues"] or "test" in key or key[0] in "\"'“„«「" for key in keys)
        return cued or has_values(message) or any(mark in message for mark in self._kept["marks"])

    def language_of(self, tokens: Iterable[str], usual: str = "") -> str:
        """The language that lists the most of these tokens. Those that English lacks count twice."""
        scores = {"en": 0.0, usual or "en": 1.5 * bool(usual)}
        for key in filter(str.isalpha, set(map(str.lower, tokens))):
            if (names := self._listing.get(key)) is None:
                shelf = self._kept["shelves"][ord(key[0]) % SHELVES]
                at = shelf.find(f"\n{key} ")
                names = self._listing[key] = [] if at < 0 else shelf[at + 1 : at + 99].partition("\n")[0].split()[1:]
            for name in names:
                scores[name] = scores.get(name, 0) + (1 if "en" in names else 2)
        return max(sorted(scores), key=lambda name: (scores[name], name == "en"))


def has_values(message: str) -> bool:
    return any(char in message for char in "`0123456789")


def key_of(token: str) -> str:
    return token.lower().replace("’", "'")


def _compile(files: list[str], tables: tuple[str, ...]) -> Json:
    """Importing `re` costs twice a whole reading, so the pattern is kept in the form that its C half takes."""
    import re

    token = re.compile(TOKEN)
    code = re._compiler._code(re._parser.parse(TOKEN), 0)  # type: ignore[attr-defined]
    languages = {os.path.basename(file).removesuffix(".toml"): _index(file, tables, token) for file in files}
    cues = {
        max(phrase.split(), key=len)
        for language in languages.values()
        for phrase, roles in language["roles"].items()
        if roles.intersection(TELLING.split())
    }
    return {
        "token": (int(token.flags), list(map(int, code))),
        "cues": f" ? ？ {' '.join(sorted(cues))} ",
        "marks": [mark for mark, marked in languages["en"]["marks"] if "trace" in marked],
        "shelves": _shelves(languages),
        "packed": {name: marshal.dumps(language) for name, language in languages.items()},
    }


def _shelves(languages: dict[str, Json]) -> list[str]:
    """A line for each word, with the languages that list it. Text loads much faster than a dictionary."""
    listing: dict[str, list[str]] = {}
    for name, language in languages.items():
        for key in sorted(set(filter(str.isalpha, " ".join(language["roles"]).split()))):
            listing.setdefault(key, []).append(name)
    shelves = [""] * SHELVES
    for key, names in listing.items():
        shelves[ord(key[0]) % SHELVES] += f"\n{key} {' '.join(names)}"
    return shelves


def _index(file: str, tables: tuple[str, ...], token: re.Pattern[str]) -> Json:
    pack = packs.parse(file)
    roles: dict[str, frozenset[str]] = {}
    for table in tables:
        otherwise = frozenset({"unknown"} if table == "acts" else ())  # To a claim, these are ordinary words.
        for names, listed in pack[table].items():
            for phrase in _phrases(listed, token):
                roles[phrase] = roles.get(phrase, otherwise) | frozenset(names.split())
    numbers = {phrase: value for value, listed in pack["numbers"].items() for phrase in _phrases(listed, token)}
    roles |= {phrase: roles.get(phrase, frozenset()) | {"number"} for phrase in numbers}
    longest: dict[str, int] = {}
    for keys in map(str.split, roles):
        if len(keys) > 2:
            pair = " ".join(keys[:2])
            longest[pair] = max(longest.get(pair, 0), len(keys))
    shared = {each: each for each in roles.values()}  # `marshal` writes one object once.
    roles = {phrase: shared[each] for phrase, each in roles.items()}
    marks = [(mark, frozenset(names.split())) for names, listed in pack.get("marks", {}).items() for mark in listed]
    return pack | {"roles": roles, "numbers": numbers, "longest": longest, "marks": marks, "acts": None, "prompt": None}


def _phrases(listed: str, token: re.Pattern[str]) -> list[str]:
    spelled = [phrase for pattern in listed.replace("\n", ",").split(",") for phrase in _expand(pattern)]
    return [" ".join(map(key_of, token.findall(phrase))) for phrase in spelled if phrase.strip()]


def _expand(pattern: str) -> list[str]:
    """`pass{|es}` is "pass" and "passes"."""
    head, brace, rest = pattern.partition("{")
    choices, _, tail = rest.partition("}")
    return [head + choice + end for end in _expand(tail) for choice in choices.split("|")] if brace else [pattern]
