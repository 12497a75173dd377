"""Our hooks in a JSON file that also holds the person's own.

Whatever our leaving empties goes with us, unless it was there, and empty, before we came. `vacancies` remembers those,
and under "+KEY" each key that we had to add at the top. That stays if the person has added hooks, which may need it.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nosayso.harnesses.setup import OURS, Setup
from nosayso.install.splice import SPACE, Document, Pointer
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, digest

BLANK = "blank"
"""The vacancy of a file with nothing in it."""


class Settings:
    def __init__(self, path: Path, text: str | None, setup: Setup, vacancies: dict[str, str]) -> None:
        self.path, self.setup, self.vacancies = path, setup, dict(vacancies)
        self._original = text
        self._is_new = not (text or "").strip(SPACE + "\ufeff")
        try:
            self._document = Document("{}\n" if text is None or self._is_new else text, setup.comments)
        except json.JSONDecodeError as error:
            trailing = error.doc[: error.pos].rstrip().endswith(",") and error.doc[error.pos :].startswith(("}", "]"))
            line = error.doc[: error.pos].rstrip().count("\n") + 1 if trailing else error.lineno
            cause = "a comma has nothing after it" if trailing else error.msg[0].lower() + error.msg[1:]
            raise self._problem(line, f"not JSON ({cause.removesuffix(' at')})") from error
        except RecursionError as error:
            raise self._problem(1, "nested too deeply") from error
        self._expect((), dict, "the file must hold an object")
        if "hooks" in self._document.value:
            self._expect(("hooks",), dict, "`hooks` must be an object")

    def _problem(self, line: int, cause: str) -> Problem:
        return Problem(f"{self.path}, line {line}: {cause}. The file is untouched; mend it and try again.")

    def _expect(self, pointer: Pointer, kind: type, cause: str) -> None:
        if not isinstance(self._document.get(pointer), kind):
            raise self._problem(self._document.line(pointer), cause)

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
        if self._is_new and self._original is not None:
            self.vacancies[BLANK] = self._original
        ours = list(self._pointers())
        places = {str(pointer[1]): pointer for pointer in ours if len(pointer) == 3 and pointer[1] in entries}
        for event, pointer in places.items():
            if document.get(pointer) != entries[event]:
                document.replace(pointer, entries[event])
        self._remove([pointer for pointer in ours if pointer not in places.values()])
        for key, value in self.setup.required.items():
            if key not in document.value:
                self._add((), value, key)
                self.vacancies[f"+{key}"] = self._hooks_digest()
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

    def _add(self, pointer: Pointer, value: Any, key: str | None = None) -> None:
        if not self._document.get(pointer) and not self._is_new:
            self.vacancies.setdefault(_name(pointer), self._document.inside(pointer))
        self._document.add(pointer, value, key)

    def without_hooks(self) -> str | None:
        """None if the file was there for us alone."""
        document, pointers = self._document, list(self._pointers())
        if not pointers:
            return self._original
        self._remove(pointers)
        if self._vacate(("hooks",)):
            document.remove(("hooks",))
        for key in [key for key in document.value if self.vacancies.get(f"+{key}") == self._hooks_digest()]:
            document.remove((key,))
        has_comment = "/" in document.text
        if self._vacate(()) and not has_comment:
            return self.vacancies.get(BLANK, "{}\n" if self.path.is_symlink() else None)
        return document.text

    def _hooks_digest(self) -> str:
        return digest(json.dumps(self._document.value.get("hooks")))

    def _remove(self, pointers: list[Pointer]) -> None:
        for pointer in pointers:
            self._document.remove(pointer)
        for event in dict.fromkeys(pointer[:2] for pointer in pointers):
            if self._vacate(event):
                self._document.remove(event)

    def _vacate(self, pointer: Pointer) -> bool:
        """Gives an emptied object or list its old inside, or says that it can go. One with a new comment stays."""
        if self._document.get(pointer):
            return False
        old, now = self.vacancies.get(_name(pointer)), self._document.inside(pointer)
        if old is not None and old.split() == now.split():
            self._document.set_inside(pointer, old)
        return old is None and not now.strip()


def _name(pointer: Pointer) -> str:
    return "/".join(map(str, pointer))
