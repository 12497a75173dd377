"""Finds a template, and fills it in. Nothing of it is run."""

from __future__ import annotations

import multiprocessing
import os
import re
import stat
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nosayso.kernel import packs, state
from nosayso.kernel.encodings import as_utf8
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.table import Table
from nosayso.teach import templating
from nosayso.teach.projects import names
from nosayso.teach.skills import stores
from nosayso.teach.skills.skill import File

MANIFEST, SUFFIX = "template.toml", ".jinja"
BUILT_IN = Path(packs.FOLDER, "templates").resolve()
_FIELDS: Json = {"description": "", "language": "", "reserved": [], "next": [], "variables": {}}
SECONDS, MOST_MEMORY = 20, 1 << 30
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Template:
    source: str
    """A folder, or a repository's address."""
    commit: str
    files: dict[str, File]
    description: str
    language: str
    reserved: list[str]
    next: list[str]
    """Commands to suggest. They are never run."""
    variables: Json
    """With their defaults."""

    @property
    def is_built_in(self) -> bool:
        return not self.commit and Path(self.source).parent == BUILT_IN

    def fields(self) -> Json:
        origin = {"source": self.source, "commit": self.commit or None, "built_in": self.is_built_in}
        return {"name": Path(self.source).name, "description": self.description, "variables": self.variables, **origin}

    def filled(self, name: str, given: Mapping[str, str]) -> tuple[Json, dict[str, File]]:
        """Its values and its files. Jinja's sandbox bounds neither time nor memory, so a process of its own does."""
        if self.is_built_in:
            return self._filled(name, given)
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe(duplex=False)
        (process := context.Process(target=_fill_aside, args=(self, name, given, theirs.send))).start()
        try:
            answer: tuple[Json, dict[str, File]] | Problem | None = ours.recv() if ours.poll(SECONDS) else None
        finally:
            process.kill()
        if not isinstance(answer, tuple):
            raise answer or Problem(f"{self.source} takes over {SECONDS} s or 1 GB to fill in. Mend its loops.")
        return answer

    def _filled(self, name: str, given: Mapping[str, str]) -> tuple[Json, dict[str, File]]:
        values = self.values(name, given)
        return values, self.render(values)

    def values(self, name: str, given: Mapping[str, str]) -> Json:
        """A default may use the name, and the variables before it."""
        known = ["name", *self.variables]
        if unknown := given.keys() - known:
            raise Problem(f"this template has no variable `{min(unknown)}`. It has: {', '.join(known)}.")
        values: Json = names.spellings(given.get("name", name), self.language, self.reserved)
        for key, default in self.variables.items():
            if key in given:
                values[key] = _like(default, key, given[key])
            elif isinstance(default, str):
                values[key] = templating.render(default, values, f"the default of `{key}` in {self.source}/{MANIFEST}")
            else:
                values[key] = default
        return values

    def render(self, values: Json) -> dict[str, File]:
        """By path. A file is left out if its name, or a folder's above it, comes out empty."""
        files: dict[str, File] = {}
        for source, (data, executable) in self.files.items():
            origin = f"{self.source}/{source}"
            parts = [templating.render(part, values, origin) for part in source.removesuffix(SUFFIX).split("/")]
            if not all(parts):
                continue
            path = "/".join(parts)
            if path in files or ".git" in path.lower().split("/"):
                raise Problem(f"{origin} would be written to {path}, which is git's or another file's. Rename it.")
            if source.endswith(SUFFIX):
                text = as_utf8(data, origin).removeprefix("\ufeff")
                data = templating.render(text, values, origin).encode(errors="replace")
            files[path] = File(data, executable)
        if not files:
            raise Problem(f"{self.source} has no files to make a project of. Name the template's own folder.")
        items = {path: stores.Item(stat.S_IFREG, len(file.data), path) for path, file in files.items()}
        stores.check(items, f"{self.source}, filled in,", "template")
        return files


def _fill_aside(template: Template, name: str, given: Mapping[str, str], send: Callable[[object], None]) -> None:
    if sys.platform == "linux":  # macOS ignores this limit, and Windows has none.
        import resource

        with suppress(ValueError):  # There is a lower one.
            resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    try:
        send(template._filled(name, given))
    except Problem as problem:
        send(None if isinstance(problem.__cause__, MemoryError) else problem)


def folders() -> dict[str, str]:
    """The templates that go by a name. The person's own win."""
    homes = (BUILT_IN, Path(state.config_folder("templates")))
    return {one.name.lower(): str(one) for home in homes for one in sorted(home.glob("[!.]*")) if one.is_dir()}


def find(wanted: str, ref: str = "") -> Template:
    """A bare name is never a folder here, which anybody might have put there."""
    known = folders()
    source = wanted if re.search(r"^\.|[/\\:]", wanted) else known.get(wanted.lower())
    if not source:
        raise Problem(f"there is no template `{wanted}`. Choose from {', '.join(known)}, or write a path: ./{wanted}")
    if os.path.isfile(source):
        raise Problem(f"{source} is a file. Name the template's folder.")
    with stores.opened(source, ref) as store:
        files = store.files(store.items, store.label, "template")
    with tempfile.TemporaryDirectory(prefix="nosayso-") as scratch:  # A table is read from a file; a commit has none.
        Path(scratch, MANIFEST).write_bytes(files.pop(MANIFEST, File(b"")).data)
        try:
            return Template(store.top, store.commit, files, **_manifest(Table.of(os.path.join(scratch, MANIFEST))))
        except Problem as problem:
            raise Problem(str(problem).replace(scratch, store.label)) from problem


def _manifest(table: Table) -> Json:
    fields = table.read_file(_FIELDS)
    del fields["version"]
    fields["language"] = table.choice("language", fields["language"], names.LANGUAGES, "language")
    for key in ("reserved", "next"):
        if not all(isinstance(item, str) for item in fields[key]):
            table.fail(key, f"`{key}` must be a list of texts in quotes")
    table = Table(table.file, fields["variables"], "variables")
    for key, default in table.content.items():
        if key in ("name", "package") or not key.isidentifier():
            hint = "Use letters, digits and _, but not name or package."
            table.fail(key, f"a variable cannot be called `{key}`", hint)
        if not isinstance(default, str | int | list):
            table.fail(key, f"the default of `{key}` must be text, a whole number, true, false or a list")
    return fields


def _like(default: object, key: str, text: str) -> object:
    """What was typed, as a value of its default's kind."""
    try:
        if isinstance(default, bool):
            return _TRUTH[text.strip().lower()]
        if isinstance(default, int):
            return int(text)
    except (KeyError, ValueError) as error:
        kind = "true or false" if isinstance(default, bool) else "a whole number"
        raise Problem(f"`{key}` must be {kind}, not {text!r}.") from error
    return [item.strip() for item in text.split(",") if item.strip()] if isinstance(default, list) else text
