"""Edits JSON as text, so that all but the edit stays as its author saved it. `remove` undoes `add` exactly."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

Pointer = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

SPACE = " \t\r\n"
_STRING_OR_COMMENT = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+"?)|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.S)
_BETWEEN = re.compile(r"[ \t\r\n,:]*")
_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class _Item:
    key: str | int
    start: int
    """Of the key, in an object."""
    value: int
    end: int


class Document:
    """Raises `json.JSONDecodeError` if the text is not JSON. A byte-order mark is allowed."""

    def __init__(self, text: str, comments: bool = False) -> None:
        self.comments = comments
        self._set(text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'\n([ \t]+)"', self._bare)
        self._step = indented[1] if indented else "  "

    def _set(self, text: str) -> None:
        bare = " " + text[1:] if text.startswith("\ufeff") else text
        if self.comments:
            bare = _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), bare)
        try:
            self.value: Any = json.loads(bare)
        except RecursionError:
            raise json.JSONDecodeError("Nested too deeply", text, 0) from None
        self.text, self._bare = text, bare

    def line(self, pointer: Pointer) -> int:
        return self.text.count("\n", 0, self._find(pointer).start) + 1

    def get(self, pointer: Pointer) -> Any:
        value = self.value
        for key in pointer:
            value = value[key]
        return value

    def inside(self, pointer: Pointer) -> str:
        """What stands between the brackets of an object or a list."""
        found = self._find(pointer)
        return self.text[found.value + 1 : found.end - 1]

    def set_inside(self, pointer: Pointer, text: str) -> None:
        found = self._find(pointer)
        self._set(self.text[: found.value + 1] + text + self.text[found.end - 1 :])

    def add(self, pointer: Pointer, value: Any, key: str | None = None) -> None:
        """Appends to a list, or with `key` to an object."""
        text, holder = self.text, self._find(pointer)
        items, close = self._items(holder), holder.end - 1
        at = len(text[:close].rstrip(SPACE))
        outer = self._margin(holder.start)
        on_own_line = items and "\n" in text[holder.value : items[0].start]
        margin = self._margin(items[0].start) if on_own_line else outer + self._step
        label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
        new = self._newline + margin + label + self._render(value, margin)
        if items:
            self._set(f"{text[: items[-1].end]},{text[items[-1].end : at]}{new}{text[at:]}")
        else:
            self._set(text[:at] + new + (text[at:] if "\n" in text[at:close] else self._newline + outer + text[close:]))

    def replace(self, pointer: Pointer, value: Any) -> None:
        old = self._find(pointer)
        self._set(self.text[: old.value] + self._render(value, self._margin(old.start)) + self.text[old.end :])

    def remove(self, pointer: Pointer) -> None:
        text, old = self.text, self._find(pointer)
        items = self._items(self._find(pointer[:-1]))
        if old != items[-1]:
            comma = self._bare.index(",", old.end)
            self._set(text[: old.start] + text[old.end : comma] + text[comma + 1 :].lstrip(SPACE))
            return
        before, after = text[: old.start].rstrip(SPACE), text[old.end :]
        if "//" in text[len(self._bare[: old.start].rstrip(SPACE)) : old.start].rpartition("*/")[2]:
            after = after if re.match(r"[ \t]*[\r\n]", after) else self._newline + after  # That comment needs its end.
        if len(items) > 1:
            comma = self._bare.index(",", items[-2].end)
            before = before[:comma] + before[comma + 1 :]
        self._set(before + after)

    def _render(self, value: Any, margin: str) -> str:
        return json.dumps(value, indent=self._step, ensure_ascii=False).replace("\n", self._newline + margin)

    def _margin(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _find(self, pointer: Pointer) -> _Item:
        start = self._next(0)
        found = _Item("", start, start, len(self._bare.rstrip(SPACE)))
        for key in pointer:
            found = [item for item in self._items(found) if item.key == key][-1]  # Of two equal keys, the last counts.
        return found

    def _items(self, holder: _Item) -> list[_Item]:
        items: list[_Item] = []
        start = self._next(holder.value + 1)
        while start < holder.end - 1:
            key, at = _decode(self._bare, start) if self._bare[holder.value] == "{" else (len(items), start)
            value = self._next(at)
            items.append(_Item(key, start, value, _decode(self._bare, value)[1]))
            start = self._next(items[-1].end)
        return items

    def _next(self, at: int) -> int:
        between = _BETWEEN.match(self._bare, at)
        return between.end() if between else at
