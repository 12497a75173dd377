"""Finds a template, and fills it in. Nothing here writes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nosayso.kernel import frontmatter, packs, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import LITTER
from nosayso.kernel.lean import Json
from nosayso.kernel.table import Table
from nosayso.teach import templating
from nosayso.teach.projects import names

MANIFEST, SUFFIX = "template.toml", ".jinja"
BUILT_IN = Path(packs.FOLDER, "templates")
_FIELDS: Json = {"description": "", "language": "", "reserved": [], "next": [], "variables": {}}
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


class File(NamedTuple):
    data: bytes
    executable: bool = False


@dataclass(frozen=True)
class Template:
    folder: Path
    description: str
    language: str
    reserved: list[str]
    next: list[str]
    """Commands to suggest. They are never run."""
    variables: Json
    """With their defaults."""

    @property
    def is_built_in(self) -> bool:
        return self.folder.parent == BUILT_IN

    def fields(self) -> Json:
        about = {"description": self.description, "variables": self.variables}
        return {"name": self.folder.name, "built_in": self.is_built_in, "folder": str(self.folder), **about}

    def values(self, name: str, given: Mapping[str, str]) -> Json:
        """A default may use the name, and the variables before it."""
        for key in sorted(given.keys() - {"name", *self.variables}):
            raise Problem(f"this template has no variable `{key}`. It has: {', '.join(['name', *self.variables])}.")
        values: Json = names.spellings(given.get("name", name), self.language, self.reserved)
        for key, default in self.variables.items():
            if key in given:
                values[key] = _like(default, key, given[key])
            elif isinstance(default, str):
                values[key] = templating.render(default, values, f"the default of `{key}` in {self.folder / MANIFEST}")
            else:
                values[key] = default
        return values

    def render(self, values: Json) -> dict[str, File]:
        """By path. A file is left out if its name, or a folder's above it, comes out empty."""
        files: dict[str, File] = {}
        folded: set[str] = set()
        for source, (data, executable) in _sources(self.folder):
            origin = str(self.folder / source)
            parts = [templating.render(part, values, origin) for part in source.removesuffix(SUFFIX).split("/")]
            if source == MANIFEST or not all(parts):
                continue
            path = "/".join(parts)
            if not names.is_inside(path):
                raise Problem(f"{origin} would be written to {path!r}, which cannot be a file of the project.")
            if path.casefold() in folded:
                raise Problem(f"{origin} would be written to {path}, as another file of the template is.")
            if source.endswith(SUFFIX):
                data = templating.render(frontmatter.decoded(data, origin), values, origin).encode()
            folded.add(path.casefold())
            files[path] = File(data, executable)
        if not files:
            raise Problem(f"{self.folder} has no files to make a project of.")
        return files


def folders() -> dict[str, Path]:
    """The templates that go by a name. The person's own win."""
    homes = (BUILT_IN, Path(state.config_folder("templates")))
    return {folder.name.lower(): folder for home in homes for folder in sorted(home.glob("[!.]*")) if folder.is_dir()}


def find(wanted: str) -> Template:
    """A bare name is never a folder here, which anybody might have put there."""
    if wanted.startswith(".") or os.path.dirname(wanted):
        if not os.path.isdir(wanted):
            raise Problem(f"there is no folder {wanted}. `nosayso new --list` shows the templates.")
        return read(Path(wanted).resolve())
    known = folders()
    if wanted.lower() not in known:
        raise Problem(f"there is no template `{wanted}`. Choose from {', '.join(known)}, or write a path: ./{wanted}")
    return read(known[wanted.lower()])


def read(folder: Path) -> Template:
    _refuse_link(folder / MANIFEST)
    table = Table.of(str(folder / MANIFEST))
    fields = table.read_file(_FIELDS)
    del fields["version"]
    fields["language"] = table.choice("language", fields["language"], names.LANGUAGES, "language")
    for key, default in fields["variables"].items():
        if key in ("name", "package") or not key.isidentifier():
            table.fail(
                key, f"a variable cannot be called `{key}`", "Use letters, digits and _, but not name or package."
            )
        if not isinstance(default, str | int | list):
            table.fail(key, f"the default of `{key}` must be text, a whole number, true, false or a list")
    return Template(folder, **fields)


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


def _sources(folder: Path, prefix: str = "") -> Iterator[tuple[str, File]]:
    for path in sorted(path for path in folder.iterdir() if path.name not in (".git", *LITTER)):
        _refuse_link(path)
        if path.is_dir():
            yield from _sources(path, f"{prefix}{path.name}/")
        else:
            yield prefix + path.name, File(path.read_bytes(), bool(path.stat().st_mode & 0o100))


def _refuse_link(path: Path) -> None:
    if path.is_symlink() or (path.exists() and not (path.is_file() or path.is_dir())):
        raise Problem(f"{path} is a link or a device, which a template may not hold. Put a copy in its place.")
