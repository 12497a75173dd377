"""A JSON file of the person's, in which we keep some things under one key: hooks, or a server.

Whatever our leaving empties goes with us, unless it was there, and empty, before we came. `vacancies` remembers those,
and under "+KEY" each key that we had to add at the top. That stays if the person has added things, which may need it.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from nosayso.install.splice import SPACE, Document, Pointer
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, digest

BLANK = "blank"
"""The vacancy of a file with nothing in it."""


def untouched(path: Path, cause: str) -> Problem:
    return Problem(f"{path}{cause}. The file is untouched; mend it and try again.")


class Settings:
    def __init__(
        self, path: Path, text: str | None, key: str, comments: bool, required: Json, vacancies: dict[str, str]
    ) -> None:
        self.path, self.key, self.required, self.vacancies = path, key, required, dict(vacancies)
        self._original = text
        self._is_new = not (text or "").strip(SPACE + "\ufeff")
        try:
            self._document = Document("{}\n" if text is None or self._is_new else text, comments)
        except json.JSONDecodeError as error:
            # Python 3.13 points at the comma, and earlier ones at the bracket after it.
            before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
            trailing = "trailing comma" in error.msg or (before.endswith(",") and after.startswith(("}", "]")))
            line = before.count("\n") + 1 if trailing and after[0] != "," else error.lineno
            cause = "a comma has nothing after it" if trailing else error.msg[0].lower() + error.msg[1:]
            raise self._problem(line, f"not JSON ({cause.removesuffix(' at')})") from error
        except RecursionError as error:
            raise self._problem(1, "nested too deeply") from error
        self._expect((), dict, "the file must hold an object")
        if key in self._document.value:
            self._expect((key,), dict, f"`{key}` must be an object")

    def _problem(self, line: int, cause: str) -> Problem:
        return untouched(self.path, f", line {line}: {cause}")

    def _expect(self, pointer: Pointer, kind: type, cause: str) -> None:
        if not isinstance(self._document.get(pointer), kind):
            raise self._problem(self._document.line(pointer), cause)

    def _move_in(self) -> None:
        if self._is_new and self._original is not None:
            self.vacancies[BLANK] = self._original
        for key, value in self.required.items():
            if key not in self._document.value:
                self._add((), value, key)
                self.vacancies[f"+{key}"] = self._digest()

    def _move_out(self) -> str | None:
        """Once our things are gone. None if the file was there for us alone."""
        document = self._document
        if self._vacate((self.key,)):
            document.remove((self.key,))
        for key in [key for key in document.value if self.vacancies.get(f"+{key}") == self._digest()]:
            document.remove((key,))
        has_comment = "/" in document.text
        if self._vacate(()) and not has_comment:
            return self.vacancies.get(BLANK, "{}\n" if self.path.is_symlink() else None)
        return document.text

    def _add(self, pointer: Pointer, value: Any, key: str | None = None) -> None:
        if not self._document.get(pointer) and not self._is_new:
            self.vacancies.setdefault(_name(pointer), self._document.inside(pointer))
        self._document.add(pointer, value, key)

    def _digest(self) -> str:
        return digest(json.dumps(self._document.value.get(self.key)))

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
