"""What a script's expressions stand for: texts and paths (`Arg`), lists, options, names and open things."""

from __future__ import annotations

from nosayso.kernel.lean import Record
from nosayso.kernel.shell.command import Arg, derived, is_absolute, unknown
from nosayso.kernel.shell.expand import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import TypeAlias

    Value: TypeAlias = "Arg | Name | Handle | Function | list[Value] | dict[str, Value]"

CONTENT = "⟦content⟧"
"""All that a file, a download or a command gave, as opposed to something worked out from it."""
ENVIRONMENT = "⟦environment⟧"
FOUND = "⟦found⟧"
"""Each of the files that a `find` among its sources gives."""
MOST = 50


class Name(Record):
    """A module or a function that the script does not define, such as `os.path.join`."""

    path: str


class Handle(Record):
    """Something open, such as a database. Its methods are looked up as `kind.method`."""

    kind: str
    target: Arg


class Function(Record):
    run: Callable[[Sequence[Value]], Value]


def text_of(value: Value) -> Arg:
    if isinstance(value, Arg):
        return value
    if isinstance(value, Handle):
        return value.target
    if isinstance(value, list | dict):
        return concatenated(texts_of(list(value.values()) if isinstance(value, dict) else value), " ")
    return unknown(value.path if isinstance(value, Name) else "function")


def texts_of(value: Value) -> list[Arg]:
    items = _first(value) if isinstance(value, list) else [text_of(value)]
    return [text_of(item) if isinstance(item, Arg | Handle | Name) else blurred([]) for item in items]


def items_of(value: Value) -> list[Value]:
    """The values that a loop over it takes. A glob, or a file's content, stands for each of its own."""
    if value == ENVIRONMENT:
        return [unknown("name")]
    if isinstance(value, dict):
        return _first([Arg(key) for key in value])
    return _first(value) if isinstance(value, list) else [text_of(value)]


def _first(items: list[Value]) -> list[Value]:
    return [*items[:MOST], blurred([])] if len(items) > MOST else items[:]


def concatenated(pieces: Iterable[Arg], separator: str = "") -> Arg:
    field = [(part, True) for piece in pieces for part in (Arg(separator), piece)][1:]
    return joined(field, False) if sum(len(part) for part, _ in field) < 100_000 else blurred([p for p, _ in field])


def formatted(template: Arg, mark: str, texts: Sequence[Arg]) -> Arg:
    if template.count(mark) != len(texts):
        return blurred([template, *texts])
    pairs = zip(template.split(mark), [*texts, Arg()], strict=True)
    return concatenated(piece for before, text in pairs for piece in (Arg(before), text))


def path_of(pieces: Sequence[Arg]) -> Arg:
    """As in `os.path.join`, an absolute piece starts the path again."""
    start = max((index for index, piece in enumerate(pieces) if is_absolute(piece)), default=0)
    kept = [piece for piece in pieces[start:] if piece not in ("", ".")] or [Arg(".")]
    return concatenated(
        [piece if piece.glob else derived(piece.rstrip("/"), piece) for piece in kept[:-1]] + kept[-1:], "/"
    )


def blurred(values: Iterable[Value]) -> Arg:
    """Something unknown that was worked out from other values, and does not show them."""
    origins = (value for value in values if isinstance(value, Arg) and FOUND not in value)
    return unknown("value", derived("", *origins).sources)
