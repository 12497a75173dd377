"""Takes the Markdown off a message's lines, and tells its own words from what it quotes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Line = tuple[int, str, bool]

FENCES = ("```", "~~~")
READ_AT_EACH_END = 10_000
"""In characters, code and quotations aside. It bounds the time that any message can take."""
LONGEST_QUOTED = 50
"""In lines. Only the start of a block is kept, for the names of the failing tests in it."""


def lines(message: str, quoted_too: bool) -> list[Line]:
    """Each line with its depth (0 a heading, 1 a paragraph, more an item) and whether it is code or quoted."""
    raw = list(_raw_lines(message, quoted_too))
    left = sum(len(line) + 1 for line, quoted in raw if quoted_too or not quoted)
    passed = 0
    found: list[Line] = []
    for line, quoted in raw:
        size = len(line) + 1 if quoted_too or not quoted else 0
        head, tail = READ_AT_EACH_END - passed, left - READ_AT_EACH_END
        passed, left = passed + size, left - size
        if head > 0 or tail < size:
            kept = [line] if tail <= max(head, 0) or size <= head else _ends(line, max(head, 0), tail)
            found += [(999, each.strip(), True) if quoted else (*_unmarked(each), False) for each in kept]
    return found


def is_cut(message: str) -> bool:
    return sum(len(line) + 1 for line, quoted in _raw_lines(message, False) if not quoted) > 2 * READ_AT_EACH_END


def _ends(line: str, head: int, tail: int) -> list[str]:
    """The whole sentences before `head` and after `tail`: half a sentence may say the opposite of the whole."""
    start, end = line[:head].replace("。", ". "), line[tail:].replace("。", ". ")
    return [each for each in (start.rpartition(". ")[0], end.split(". ", 1)[-1]) if each.strip()]


def _raw_lines(message: str, quoted_too: bool) -> Iterator[tuple[str, bool]]:
    written, quoted = message.lstrip("\ufeff").splitlines(), 0
    for raw, label in zip(written, _labels(written), strict=True):
        line = raw.strip()
        if not line or (label is not None and line.startswith(FENCES)):
            continue
        if label is not None or line[0] == ">":
            quoted += 1
            if quoted_too or quoted <= LONGEST_QUOTED:
                yield line, True
        elif line.strip("-=*_|: "):
            quoted = 0
            yield raw, False


def _labels(written: list[str]) -> Iterable[str | None]:
    """Spares a message with no fence the import of `re`."""
    if not any(mark in line for line in written for mark in FENCES):
        return [None] * len(written)
    from nosayso.kernel import fences

    return fences.labels(written)


def _unmarked(raw: str) -> tuple[int, str]:
    line, indent = raw.strip(), len(raw) - len(raw.lstrip())
    marker, _, rest = line.partition(" ")
    if not marker.strip("#"):
        depth, line = 0, rest.lstrip("0123456789.") if rest.partition(" ")[0].endswith(".") else rest
    elif marker in ("-", "*", "+", "•") or (marker[:-1].isdecimal() and marker[-1] in ".)"):
        depth, line = 2 + indent, rest
    else:
        depth = 2 + indent if line[0] in "|✅✓✔❌✗・" or indent > 1 else 1
    return depth, _unwrapped(line.replace("**", "")).strip("| ")


def _unwrapped(line: str) -> str:
    """A runner's summary is read as words even in a code span."""
    spans = line.split("`")
    for at in range(1, len(spans), 2):
        if not (spans[at][:1].isdigit() and (" pass" in spans[at] or " fail" in spans[at])):
            spans[at] = f"`{spans[at]}" + "`" * (at + 1 < len(spans))
    return "".join(spans)
