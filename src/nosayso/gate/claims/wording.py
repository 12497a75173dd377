"""Cuts text into words and gives each the roles that its language's pack lists for it."""

from __future__ import annotations

from nosayso.gate.claims.lexicon import key_of
from nosayso.kernel.lean import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

    from nosayso.gate.claims.records import Check

QUOTES = "\"'“„«「"
NAME = frozenset({"name"})
UNKNOWN = frozenset({"unknown"})
PUNCTUATION = {"comma": ",，、", "colon": ":：|", "dash": "—–-;；", "open": "(（", "close": ")）"}

# Groups of roles that several readers ask about.
CHECKS: dict[str, Check] = {"test": "tests", "lint": "lint", "types": "types"}
TOPICS = frozenset({*CHECKS, "ci", "build"})
VERDICTS = frozenset({"pass", "fine", "fail", "problem"})
DEEDS = frozenset({"fixed", "changed", "committed", "pushed"})
CONTENT = frozenset({"unknown", "name"})
"""Words that no pack lists: ordinary ones, and the names of things in the code."""


class Word:
    """A word or a listed phrase, and where it stands in its line."""

    __slots__ = ("end", "number", "roles", "start", "text")

    def __init__(self, text: str, start: int, roles: frozenset[str], number: int | None = None) -> None:
        self.text, self.start, self.end, self.roles, self.number = text, start, start + len(text), roles, number


def words(line: str, tokens: list[re.Match[str]], language: Json, english: Json) -> list[Word]:
    """The longest listed phrase at each place. Every language borrows from English, as its programmers do."""
    keys = [key_of(token[0]) for token in tokens]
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
        if "particle" in roles:
            _rejoin(found, language)
    return found


def _rejoin(found: list[Word], language: Json) -> None:
    """Gives "turned the test off" the roles of "turned off the test"."""
    particle = found[-1]
    for verb in reversed(found[-8:-1]):
        if "parts" in (roles := language["roles"].get(key_of(f"{verb.text} {particle.text}"), NAME)):
            verb.roles, particle.roles = roles, frozenset({"filler"})
            return


def _listed(keys: list[str], at: int, own: Json, english: Json) -> tuple[int, frozenset[str], int | None]:
    pair = " ".join(keys[at : at + 2])
    longest = max(own["longest"].get(pair, 2), english["longest"].get(pair, 2))
    for size in range(min(longest, len(keys) - at), 0, -1):
        phrase = keys[at] if size == 1 else pair if size == 2 else " ".join(keys[at : at + size])
        language = own if phrase in own["roles"] else english
        if roles := language["roles"].get(phrase):
            number = language["numbers"].get(phrase)
            return size, roles, None if number is None else int(number)
    return 1, frozenset(), None


def _digits(text: str) -> int | None:
    digits = text.partition("/")[0].replace(",", "")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def _by_shape(text: str, language: Json, english: Json) -> frozenset[str]:
    """The roles of what no pack lists: numbers, code, paths, quotations and ordinary words."""
    if text.isalpha() and text.islower():
        return _ordinary(text, language)
    if len(text) == 1 and not text.isalnum():
        return frozenset([role for role, marks in PUNCTUATION.items() if text in marks] or ["filler"])
    if text.replace("/", "", 1).replace(",", "").isdecimal():
        return frozenset({"number", "not"} if text.partition("/")[0] == "0" else {"number"})
    if text[0].isdigit() and text.rstrip("ms").replace(".", "").isdecimal():
        return frozenset({"filler"})
    if text[0] in QUOTES:
        return NAME | {"quoted"}
    if text.istitle() and text.endswith(tuple(language.get("test_endings", ()))):
        return frozenset({"test", "part"})
    camel_case = text[1:] != text[1:].lower() and not text.isupper() and "-" not in text
    if camel_case or not text.replace("-", "").isalpha():
        return _code_roles(text.strip("` "), english)
    return _ordinary(text, language)


def _ordinary(text: str, language: Json) -> frozenset[str]:
    return frozenset({"filler"}) if text.endswith(tuple(language["adverb_endings"])) else UNKNOWN


def _code_roles(code: str, english: Json) -> frozenset[str]:
    pieces = code.split()
    roles = set(NAME)
    for piece in code.lower().replace(":", " ").split():
        roles |= english["roles"].get(piece, NAME) & {"test", "lint", "types", "build"}
    if any(map(names_a_test, pieces)):
        roles = {"name", "test"}
    if len(pieces) == 1 and path_in(code).rpartition(".")[2] in english["extensions"].split() and "." in code:
        roles.add("path")
    if 7 <= len(code) <= 40 and not code.strip("0123456789abcdef"):
        roles.add("hash")
    for mark, marked in english["marks"]:
        if mark in code:
            roles |= marked
    return frozenset(roles)


def names_a_test(name: str) -> bool:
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
