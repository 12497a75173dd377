"""Our hooks in a JSON file that also holds the person's own."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from nosayso.harnesses.setup import OURS, Setup
from nosayso.install.settings import Settings
from nosayso.install.splice import Pointer
from nosayso.kernel.lean import Json


class HookLists(Settings):
    def __init__(self, path: Path, text: str | None, setup: Setup, vacancies: dict[str, str]) -> None:
        super().__init__(path, text, "hooks", setup.comments, setup.required, vacancies)

    def _pointers(self) -> Iterator[Pointer]:
        """Our items, last first. In a group that the person has joined, only our handler."""
        for event, items in self._document.value.get("hooks", {}).items():
            for index, item in reversed(list(enumerate(items if isinstance(items, list) else []))):
                handlers = item.get("hooks") if isinstance(item, dict) else None
                handlers = handlers if isinstance(handlers, list) else [item]
                ours = [at for at, handler in enumerate(handlers) if OURS.search(json.dumps(handler))]
                if ours and len(ours) == len(handlers):
                    yield "hooks", event, index
                else:
                    yield from (("hooks", event, index, "hooks", at) for at in reversed(ours))

    def with_hooks(self, entries: dict[str, Json]) -> str:
        """An item of ours is renewed where it stands, since Codex trusts the hooks after it by their places."""
        document = self._document
        ours = list(self._pointers())
        places = {str(pointer[1]): pointer for pointer in ours if len(pointer) == 3 and pointer[1] in entries}
        for event, pointer in places.items():
            if document.get(pointer) != entries[event]:
                document.replace(pointer, entries[event])
        self._remove([pointer for pointer in ours if pointer not in places.values()])
        self._move_in()
        if "hooks" not in document.value:
            self._add((), {event: [entry] for event, entry in entries.items()}, "hooks")
            return document.text
        for event in [event for event in entries if event not in places]:
            if event in document.value["hooks"]:
                self._expect(("hooks", event), list, f"`{event}` must be a list")
                self._add(("hooks", event), entries[event])
            else:
                self._add(("hooks",), [entries[event]], event)
        return document.text

    def without_hooks(self) -> str | None:
        if not (pointers := list(self._pointers())):
            return self._original
        self._remove(pointers)
        return self._move_out()

    def _remove(self, pointers: list[Pointer]) -> None:
        for pointer in pointers:
            self._document.remove(pointer)
        for event in dict.fromkeys(pointer[:2] for pointer in pointers):
            if self._vacate(event):
                self._document.remove(event)
