"""Cuts text into words and gives each the roles that its language's pack lists for it."""

from __future__ import annotations

import os
import re

from nosayso.kernel import packs
from nosayso.kernel.lean import Json

# Each Chinese or Japanese character is a token, so that one phrase table serves every script.
TOKEN = re.compile(
    r"""``.{1,300}?``|`[^`]+`|"[^"]{1,300}"|(?<!\w)'[^']{2,300}'(?!\w)|[“„«「].{1,300}?[”“»」]"""
    r"|\d+(?:,\d\d\d){1,3}|\.?/?[0-9A-Za-z_À-ÿ]+(?:[-./:]{1,2}[0-9A-Za-z_À-ÿ]+)*/?|\S"
)
QUOTES = "\"'“„«「"
NAME = frozenset({"name"})
UNKNOWN = frozenset({"unknown"})
PUNCTUATION = {"comma": ",，、", "colon": ":：|", "dash": "—–-;；", "open": "(（", "close": ")）"}


class Word:
    """A word or a listed phrase, and where it stands in its line."""

    __slots__ = ("end", "number", "roles", "start", "text")

    def __init__(self, text: str, start: int, roles: frozenset[str], number: int | None = None) -> None:
        self.text, self.start, self.end, self.roles, self.number = text, start, start + len(text), roles, number


def load(*tables: str) -> dict[str, Json]:
    """Each language's phrases from these tables, English first."""
    files = sorted(packs.files_in(os.path.join(packs.FOLDER, "wording")), key=lambda file: not file.endswith("en.toml"))

    def build() -> Json:
        return {os.path.basename(file).removesuffix(".toml"): _index(file, tables) for file in files}

    return packs.cached(f"wording {tables}", files, build)


def _index(file: str, tables: tuple[str, ...]) -> Json:
    pack = packs.parse(file)
    roles: dict[str, frozenset[str]] = {}
    for names, listed in [entry for table in tables for entry in pack[table].items()]:
        for phrase in _phrases(listed):
            roles[phrase] = roles.get(phrase, frozenset()) | frozenset(names.split())
    numbers = {phrase: value for value, listed in pack.pop("numbers").items() for phrase in _phrases(listed)}
    roles |= {phrase: roles.get(phrase, frozenset()) | {"number"} for phrase in numbers}
    longest = {token: 0 for phrase in roles for token in phrase.split()}
    for first, *rest in map(str.split, roles):
        longest[first] = max(longest[first], len(rest) + 1)
    shared = {each: each for each in roles.values()}
    return pack | {"roles": {key: shared[each] for key, each in roles.items()}, "numbers": numbers, "longest": longest}


def _phrases(listed: str) -> list[str]:
    spelled = [phrase for pattern in listed.replace("\n", ",").split(",") for phrase in _expand(pattern)]
    return [" ".join(map(_key, TOKEN.findall(phrase))) for phrase in spelled if phrase.strip()]


def _expand(pattern: str) -> list[str]:
    """`pass{|es}` is "pass" and "passes"."""
    head, brace, rest = pattern.partition("{")
    choices, _, tail = rest.partition("}")
    return [head + choice + end for end in _expand(tail) for choice in choices.split("|")] if brace else [pattern]


def _key(token: str) -> str:
    return token.lower().replace("’", "'")


def language_of(tokens: list[str], languages: dict[str, Json], usual: Json | None = None) -> Json:
    """The language that lists the most of these tokens. Those that English lacks count twice."""
    keys = set(map(_key, tokens))
    foreign = keys - (keys & languages["en"]["longest"].keys())

    def score(language: Json) -> float:
        listed = keys & language["longest"].keys()
        return len(listed) + len(listed & foreign) + 1.5 * (language is usual)

    return max(languages.values(), key=score)


def words(line: str, tokens: list[re.Match[str]], language: Json, english: Json) -> list[Word]:
    """The longest listed phrase at each place. Every language borrows from English, as its programmers do."""
    keys = [_key(token[0]) for token in tokens]
    found: list[Word] = []
    at = 0
    while at < len(keys):
        size, roles, number = _listed(keys, at, language, english)
        start = tokens[at].start()
        text = line[start : tokens[at + size - 1].end()]
        roles = roles or _by_shape(text, language, english)
        if roles is UNKNOWN and found and found[-1].roles is UNKNOWN and found[-1].end == start:
            start = found.pop().start
            text = line[start : tokens[at].end()]
        found.append(Word(text, start, roles, _digits(text) if number is None else number))
        at += size
    return found


def _listed(keys: list[str], at: int, *languages: Json) -> tuple[int, frozenset[str], int | None]:
    longest = max(language["longest"].get(keys[at], 0) for language in languages)
    for size in range(min(longest, len(keys) - at), 0, -1):
        phrase = " ".join(keys[at : at + size])
        for language in languages:
            if phrase in language["roles"]:
                number = language["numbers"].get(phrase)
                return size, language["roles"][phrase], None if number is None else int(number)
    return 1, frozenset(), None


def _digits(text: str) -> int | None:
    digits = text.partition("/")[0].replace(",", "")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def _by_shape(text: str, language: Json, english: Json) -> frozenset[str]:
    """The roles of what no pack lists: numbers, code, paths, quotations and ordinary words."""
    if len(text) == 1 and not text.isalnum():
        return frozenset([role for role, marks in PUNCTUATION.items() if text in marks] or ["filler"])
    if text.replace("/", "", 1).replace(",", "").isdecimal():
        return frozenset({"number", "not"} if text.partition("/")[0] == "0" else {"number"})
    if text[0].isdigit() and text.rstrip("ms").replace(".", "").isdecimal():
        return frozenset({"filler"})
    if text[0] in QUOTES:
        return NAME | {"quoted"}
    camel_case = text[1:] != text[1:].lower() and not text.isupper() and "-" not in text
    if camel_case or not text.replace("-", "").isalpha():
        return _code_roles(text.strip("` "), english)
    return frozenset({"filler"}) if text.endswith(tuple(language["adverb_endings"])) else UNKNOWN


def _code_roles(code: str, english: Json) -> frozenset[str]:
    pieces = code.split()
    roles = set(NAME)
    for piece in code.lower().replace(":", " ").split():
        roles |= english["roles"].get(piece, NAME) & {"test", "lint", "types", "build"}
    if any(map(_names_a_test, pieces)):
        roles = {"name", "test"}
    if len(pieces) == 1 and path_in(code).rpartition(".")[2] in english["extensions"].split() and "." in code:
        roles.add("path")
    if 7 <= len(code) <= 40 and not code.strip("0123456789abcdef"):
        roles.add("hash")
    return frozenset(roles)


def _names_a_test(name: str) -> bool:
    marked = any(mark in f"/{name}" for mark in ("/test_", "_test.", ".test.", ".spec.", "/test/", "/tests/", "::test"))
    return marked or (name[:4] in ("Test", "test") and name[4:5].isupper()) or name.endswith(("Test", "Tests"))


def path_in(code: str) -> str:
    """A path without its code marks and line numbers."""
    return code.strip("` ").rstrip("0123456789-,").rstrip(":") if ":" in code else code.strip("` ")


def narrowing(word: Word, english: Json) -> list[str]:
    """What a name picks out: for a check's command, its arguments other than flags; else the name itself."""
    name = word.text.strip("`" + QUOTES + "”»」").strip()
    pieces = name.split()
    for at, piece in enumerate(pieces):
        if english["roles"].get(piece, NAME) & {"test", "lint", "types"} and "quoted" not in word.roles:
            whole = english["whole_project"].split()
            return [each for each in pieces[at + 1 :] if not each.startswith("-") and each not in whole]
    return [name]
