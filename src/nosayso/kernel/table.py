"""Reads a table of a file that a person wrote, and says where it is wrong."""

from __future__ import annotations

import difflib
import posixpath
import re
from collections.abc import Collection, Iterator
from typing import Any, NoReturn

from nosayso.kernel import packs, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.globs import compile_globs, forward, in_globs
from nosayso.kernel.lean import Json

LONGEST_PATTERN = 500
_KINDS: tuple[tuple[type | tuple[type, ...], str], ...] = (
    (bool, "true or false"),
    ((int, float), "a number"),
    (str, "text in quotes"),
    (list, "a list"),
    (dict, "a table"),
)


class Table:
    """Letter case does not matter in the keys and the choices that nosayso defines."""

    def __init__(self, file: str, content: Json, *keys: str) -> None:
        self.file, self.content, self.keys = file, content, keys

    @classmethod
    def of(cls, file: str) -> Table:
        return cls(file, packs.parse(file))

    def read(self, defaults: Json, required: Collection[str] = ()) -> Json:
        """The values over their defaults. Each must have a default, and be of its kind."""
        values = dict(defaults)
        for key, value in self.content.items():
            name = self.choice(key, key, defaults, "setting")
            if isinstance(defaults[name], list) and isinstance(value, str):
                value = [value]
            if _kind(value) != _kind(defaults[name]):
                self.fail(key, f"`{key}` must be {_kind(defaults[name])}")
            values[name] = value
        for name in required:
            if not values[name]:
                self.fail("", f"[{'.'.join(self.keys)}] needs `{name}`")
        return values

    def read_file(self, defaults: Json) -> Json:
        """`read` for the top of a file, which may say what version of its format it has."""
        values = self.read({"version": state.FORMAT, **defaults})
        if values["version"] != state.FORMAT:
            self.fail("version", f"this nosayso reads version {state.FORMAT}", "Upgrade nosayso.")
        return values

    def tables(self, key: str, content: Json) -> Iterator[tuple[str, Table]]:
        """The named tables under a key, such as each `[checks.NAME]`."""
        for name, inner in content.items():
            table = Table(self.file, inner, *self.keys, key, name)
            if not isinstance(inner, dict):
                table.fail("", f"`{name}` must be a table, headed [{key}.{name}]")
            yield name, table

    def patterns(self, key: str, given: list[object]) -> list[str]:
        """Patterns as in .gitignore, also as people write paths: with `./` or with backslashes."""
        spelled = (forward(str(pattern)) for pattern in given)
        patterns = [pattern[1:] if pattern.startswith("./") else pattern for pattern in spelled]
        for pattern in patterns:
            if len(pattern) > LONGEST_PATTERN:
                self.fail(key, f"a pattern is over {LONGEST_PATTERN} characters long", "Split it.")
            try:
                in_globs("", compile_globs([pattern]))
            except (ValueError, re.error):
                self.fail(key, f"`{pattern}` is not a pattern as in .gitignore")
        return patterns

    def choice(self, key: str, value: Any, choices: Collection[str], noun: str) -> Any:
        word = str(value).strip().lower()
        if word not in choices:
            close = difflib.get_close_matches(word, choices, n=1)
            hint = f"Did you mean `{close[0]}`?" if close else f"Choose from {', '.join(filter(None, choices))}."
            self.fail(key, f"there is no {noun} `{value}`", hint)
        return word

    def folder(self, key: str, value: str) -> str:
        """A folder of the project, from its root, which is itself ""."""
        folder = posixpath.normpath(value.replace("\\", "/"))
        if folder.split("/")[0] in ("", "..") or ":" in folder:
            self.fail(key, f"`{key}` must be a folder inside the project, written from its root")
        return "" if folder == "." else folder

    def fail(self, key: str, cause: str, hint: str = "") -> NoReturn:
        raise Problem(f"{self.file}, line {self.line(key)}: {cause}. {hint}".strip())

    def line(self, key: str) -> int:
        """tomllib keeps no positions, so this looks for each key after the one that holds it."""
        text, at = (state.read(self.file) or b"").decode(), 0
        for name in filter(None, (*self.keys, key)):
            pattern = re.compile(rf"""(?im)^[^#\n]*?(?<![\w-])({re.escape(name)})["']?\s*[.=\]]""")
            found = pattern.search(text, text.rfind("\n", 0, at) + 1)
            at = found.start(1) if found else at
        return text.count("\n", 0, at) + 1


def _kind(value: object) -> str:
    return next((name for kind, name in _KINDS if isinstance(value, kind)), "something else")
