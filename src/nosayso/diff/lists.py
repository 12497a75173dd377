"""Two operations on sequences that several mechanisms need."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def unmatched(these: Iterable[Item], those: Iterable[Item], key: Callable[[Item], Hashable]) -> list[Item]:
    """What is left of these when each of those has taken away one with its key."""
    spare, left = Counter(map(key, those)), []
    for item in these:
        spare[name := key(item)] -= 1
        if spare[name] < 0:
            left.append(item)
    return left


def between(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[str]:
    """The pieces of a text that no span covers."""
    at = 0
    for start, end in sorted(spans):
        yield text[at:start]
        at = max(at, end)
    yield text[at:]
