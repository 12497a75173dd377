"""Our entry in a file of MCP servers that also holds the person's own. `without_server` undoes `with_server`."""

from __future__ import annotations

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from nosayso.harnesses.setup import SERVER, Servers
from nosayso.install.settings import BLANK, Settings, untouched
from nosayso.kernel.lean import Json


class JsonList(Settings):
    def __init__(self, path: Path, text: str | None, servers: Servers, vacancies: dict[str, str]) -> None:
        super().__init__(path, text, servers.key, servers.comments, servers.required, vacancies)
        self._ours, self.entry = servers.entry, self._document.value.get(self.key, {}).get(SERVER)

    def with_server(self) -> str:
        self._move_in()
        if self.entry is not None:
            self._document.replace((self.key, SERVER), self._ours)
        elif self.key in self._document.value:
            self._add((self.key,), self._ours, SERVER)
        else:
            self._add((), {SERVER: self._ours}, self.key)
        return self._document.text

    def without_server(self) -> str | None:
        self._document.remove((self.key, SERVER))
        return self._move_out()


class TomlList:
    """Our table goes at the end, as text, since a library would lay the rest out in its own way."""

    def __init__(self, path: Path, text: str | None, servers: Servers, vacancies: dict[str, str]) -> None:
        self.path, self.key, self.vacancies, self._text = path, servers.key, dict(vacancies), text
        try:
            listed = _parse(text or "").get(self.key, {})
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise untouched(path, f": not TOML ({error})") from error
        if not isinstance(listed, dict):
            raise untouched(path, f": `{self.key}` must be a table")
        self.entry: Any = listed.get(SERVER)
        table = tomlkit.dumps({self.key: {SERVER: servers.entry}})
        self._table = f"\n{table}".replace("\n", "\r\n" if "\r\n" in (text or "") else "\n")

    def with_server(self) -> str:
        text = self._text if self.entry is None else self.without_server()
        if text is not None and not text.strip():
            self.vacancies[BLANK] = text
        text = text + self._table if text else self._table.lstrip()
        try:
            _parse(text)
        except tomllib.TOMLDecodeError as error:
            raise untouched(self.path, f": `{self.key}` must have a [{self.key}.NAME] for each server") from error
        return text

    def without_server(self) -> str | None:
        text = self._text or ""
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        document: Any = tomlkit.parse(text.removeprefix(mark))
        del document[self.key][SERVER]
        rest = mark + tomlkit.dumps(document)
        with suppress(tomllib.TOMLDecodeError):  # The agent or the person may have added to our table.
            exact = text.replace(self._table, "") if self._table in text else text.removeprefix(self._table.lstrip())
            rest = exact if _parse(exact) == _parse(rest) else rest
        return rest if rest.strip() else self.vacancies.get(BLANK, "" if self.path.is_symlink() else None)


def _parse(text: str) -> Json:
    return tomllib.loads(text.removeprefix("\ufeff"))
