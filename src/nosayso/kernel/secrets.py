"""Tells real secrets from their look-alikes: in text, by a file's name and by a variable's name.

`redact` masks whatever has the shape of a secret. Here a shape only nominates, and the `secrets` pack decides.
"""

from __future__ import annotations

from nosayso.kernel import packs
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.redact import ASSIGNED, PRIVATE_KEY, SHAPES, URL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from re import Match

    from nosayso.kernel.redact import Shape

SHORTEST = 12

_CLASSES = bytes.maketrans(
    bytes(range(256)),
    bytes(48 if 48 <= c < 58 else 65 if 65 <= c < 91 else 97 if 97 <= c < 123 else 45 for c in range(256)),
)
_BREAKS = bytes.maketrans(b"\"'`(),;:=[]<>\\", b" " * 14)
_pack: Json = {}


class Secret(Record):
    """It does not hold the secret itself, so it is safe to show and to store."""

    kind: str
    line: int


def find(text: str) -> list[Secret]:
    """The secrets in a text that look real, one a line, in order."""
    plain = text.encode("ascii", "replace")  # One byte for each character, so that positions carry over.
    lowered = plain.lower().decode()
    kinds: dict[int, str] = {}
    for shape in SHAPES:
        kinds = dict.fromkeys(_positions(shape, text, plain, lowered), shape[0]) | kinds
    found: dict[int, Secret] = {}
    line, counted = 1, 0
    for at in sorted(kinds):
        line, counted = line + text.count("\n", counted, at), at
        if line not in found or found[line].kind in (ASSIGNED, "bearer token"):
            found[line] = Secret(kinds[at], line)
    return list(found.values())


def is_secret_path(path: str) -> bool:
    """Whether a file of this name usually holds secrets."""
    path, paths = "/" + path[-4096:].replace("\\", "/").lower(), _table("paths")
    for backup in ("~", ".bak", ".old", ".orig"):
        path = path.removesuffix(backup)
    if not any(_ends_as(path, one) for one in paths["secret"] if one[-1] in (path[-1], "*")):
        return False
    shared = any(word in paths["public_words"] for word in _words(path.rpartition("/")[2]))
    return not shared and not any(_ends_as(path, pattern) for pattern in paths["public"])


def is_secret_name(variable: str) -> bool:
    """Whether a variable of this name usually holds a secret: `GITHUB_TOKEN` does, `TOKEN_FILE` does not."""
    names, words = _table("names"), _words(variable[-200:])
    before, last = ["", "", *words][-2:]
    if any(word in names["innocent"] for word in words):
        return False
    if last in ("url", "uri", "string") and before in names["addresses"]:
        return True
    if last in names["about"]:
        return False
    if last == "key" and before and (before in names["keys"] or variable.isupper()):
        return True
    return (bool(before) and last in names["secret_last"]) or any(word in names["secret"] for word in words)


def _table(name: str) -> Json:
    if not _pack:
        _pack.update(packs.load("secrets"))
    table: Json = _pack[name]
    return table


def _ends_as(path: str, pattern: str) -> bool:
    """A `*` runs over folders only where it follows the name of one."""
    head, star, tail = pattern.partition("*")
    if not star:
        return path.endswith(pattern)
    _, found, rest = path.rpartition(head)
    return bool(found) and rest.endswith(tail) and (bool(rest) if head.endswith("/") else "/" not in rest)


def _words(name: str) -> list[str]:
    humps = (
        f" {char}" if char.isupper() and last.islower() else char for last, char in zip(" " + name, name, strict=False)
    )
    return "".join(char if char.isalpha() else " " for char in "".join(humps)).lower().split()


def _positions(shape: Shape, text: str, plain: bytes, lowered: str) -> Iterator[int]:
    """Where the real secrets of one shape are."""
    kind, hints, further, pattern = shape
    if not (kind and any(map(lowered.__contains__, hints))):
        return
    if further and not (further := tuple(filter(lowered.__contains__, further))):
        return
    for start, end in _stretches(lowered, hints, 600 if kind == PRIVATE_KEY else 0):
        is_hinted = not further or any(map(lowered[start:end].__contains__, further))
        if is_hinted and (kind == URL or _has_scrambled_word(plain[start:end])):
            import re

            for match in re.compile(pattern).finditer(text, start, end):
                if _is_real(kind, match):
                    yield match.start()


def _stretches(text: str, hints: Sequence[str], reach: int) -> Iterator[tuple[int, int]]:
    """The lines around some hints, and `reach` characters more. Those of a very long line overlap."""
    for hint in hints:
        at = text.find(hint)
        while at >= 0:
            start = max(text.rfind("\n", max(0, at - 80), at) + 1, at - 80)
            end = text.find("\n", at + reach, at + reach + 600)
            yield start, at + reach + 600 if end < 0 else end
            at = text.find(hint, at + reach + 300 if end < 0 else end)


def _has_scrambled_word(text: bytes) -> bool:
    words = {word for word in text.translate(_BREAKS).split() if len(word) >= SHORTEST}
    return any(_changes(word) > 0.1 or word.startswith((b"AKIA", b"ASIA")) for word in words)


def _changes(word: bytes) -> float:
    """How often digits and the two cases take turns: about 0.45 in a random key, and 0.15 in a `camelCaseName`."""
    return sum(map(word.translate(_CLASSES).count, (b"aA", b"a0", b"0a", b"A0", b"0A"))) / len(word)


def _is_real(kind: str, match: Match[str]) -> bool:
    value, text = match["secret"].strip("\"'`"), match.string
    if kind == PRIVATE_KEY:
        rows = value.encode("ascii", "replace").translate(_BREAKS).split()
        return "..." not in value[:200] and sum(len(row) for row in rows if len(row) > 40 and _changes(row) > 0.1) >= 60
    if kind == URL:
        return _is_real_password(value, text[match.end() : match.end() + 100].lower())
    if len(value) < SHORTEST or (kind == ASSIGNED and not _is_assigned_secret(match, value)) or _is_placeholder(value):
        return False
    changes = _changes(value.encode("ascii", "replace"))
    if kind not in (ASSIGNED, "bearer token"):
        return kind == "AWS key" or changes > 0.15
    is_plain = not value.isascii() or " " in value or value.lower().startswith(tuple(_table("values")["not_secret"]))
    return changes >= 0.25 and not is_plain


def _is_assigned_secret(match: Match[str], value: str) -> bool:
    before = match.string[max(0, match.start() - 60) : match.end("name")]
    name = before[len(before.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")) :]
    is_code = match["secret"][0] not in "\"'`" and (any(char in value for char in "([{") or value.isalpha())
    return not is_code and is_secret_name(name)


def _is_real_password(password: str, rest: str) -> bool:
    """A host without a dot is a container or a machine next door. A long random password is real on any host."""
    if len(password) < 6 or password[0] in "$%{<[*#" or "'" in password or '"' in password or _is_placeholder(password):
        return False
    values = _table("values")
    password = password.replace("%40", "@").replace("%2F", "/")
    changes = _changes(password.encode("ascii", "replace"))
    host = rest[: len(rest) - len(rest.lstrip("abcdefghijklmnopqrstuvwxyz0123456789.-"))]
    if "." not in host.strip(".") or any(word in host for word in values["hosts"]):
        return changes > 0.25 and len(password) >= 24
    return changes > 0.25 or (changes > 0 and not any(word in password.lower() for word in values["passwords"]))


def _is_placeholder(value: str) -> bool:
    """It says that it is one, or is mostly repeats and runs such as `0000` and `abc123`."""
    lowered, values = value[:400].lower(), _table("values")
    if any(word in lowered for word in values["placeholders"] + values["manuals"]):
        return True
    codes = lowered.encode("ascii", "replace")
    runs = sum(0 <= second - first <= 1 for first, second in zip(codes, codes[1:], strict=False))  # noqa: RUF007
    return runs > len(codes) * 0.45 or len(set(codes)) < min(len(codes) // 2, 9)
