"""Where OpenSpec keeps things, and what its YAML files say."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.spec.page import read

METADATA, BUILT_IN = ".openspec.yaml", "spec-driven"
_KEBAB = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")


def files_under(folder: str, prefix: str = "") -> Iterator[str]:
    """With forward slashes. Names that begin with a dot are left out, and links to folders are not followed."""
    for entry in entries(folder):
        if entry.is_dir(follow_symlinks=False):
            yield from files_under(entry.path, f"{prefix}{entry.name}/")
        elif entry.is_file():
            yield prefix + entry.name


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return sorted((entry for entry in os.scandir(folder) if entry.name[0] != "."), key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return []


def capabilities(files: list[str]) -> list[str]:
    return sorted(file.removesuffix("/spec.md") for file in files if file.endswith("/spec.md"))


def nested_changes(folder: str) -> list[str]:
    """The changes in a folder that only groups them. OpenSpec does not see those."""
    inside = entries(folder)
    if any(entry.name == "specs" or not entry.is_dir() for entry in inside) or read(os.path.join(folder, METADATA)):
        return []
    marks = (re.fullmatch(r"(.+?)/(?:specs/.+|(?:proposal|tasks|design)\.md)", file) for file in files_under(folder))
    return sorted({mark[1] for mark in marks if mark})


def yaml_in(file: str) -> Json | None:
    text = read(file)
    if text is None:
        return None
    from nosayso.kernel import frontmatter

    return frontmatter.mapping(text.removeprefix("\ufeff"), file)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value)


def _is_initiative(value: object) -> bool:
    if not isinstance(value, dict) or value.keys() != {"store", "id"}:
        return False
    return all(_is_text(v) and _KEBAB.fullmatch(v) for v in value.values())


_FIELDS = {
    "schema": ("a schema's name", _is_text),
    "created": ("a date as YYYY-MM-DD", lambda value: _is_text(value) and re.fullmatch(r"\d{4}-\d\d-\d\d", value)),
    "goal": ("text", _is_text),
    "affected_areas": ("a list of texts", lambda value: isinstance(value, list) and all(map(_is_text, value))),
    "initiative": ("a `store` and an `id`, in kebab case", _is_initiative),
    "skip_specs": ("true or false", lambda value: isinstance(value, bool)),
    "retire_capabilities": ("true or false", lambda value: isinstance(value, bool)),
}


class Settings:
    """A change's `.openspec.yaml`, and the schema that holds for it."""

    def __init__(self, openspec: str, change: str, default_schema: str) -> None:
        self.values: Json = {}
        self.fault = ""
        """Why OpenSpec would not go by them."""
        self.tracks = ""
        """The pattern of its task files."""
        self.is_built_in = False
        file = os.path.join(change, METADATA)
        try:
            values = yaml_in(file)
        except Problem as problem:
            self.values = dict.fromkeys(re.findall(r"""(?m)^[ \t]*['"]?(\w+)['"]?[ \t]*:""", read(file) or ""))
            self.fault = str(problem).removeprefix(f"{file}, ").replace("the front matter", "the file")
            return
        self.values = {"schema": default_schema} if values is None else values
        for key, (kind, fits) in _FIELDS.items():
            if (key in self.values or key == "schema") and not fits(self.values.get(key)):
                self.fault = f"`{key}` must be {kind}."
                return
        try:
            self._read_schema(openspec, self.values["schema"])
        except Problem as problem:
            self.fault = str(problem)

    def _read_schema(self, openspec: str, name: str) -> None:
        usual = os.environ.get("LOCALAPPDATA", "") if os.name == "nt" else os.path.expanduser("~/.local/share")
        for folder in (openspec, os.path.join(os.environ.get("XDG_DATA_HOME") or usual, "openspec")):
            file = os.path.join(folder, "schemas", name, "schema.yaml")
            if (schema := yaml_in(file)) is not None:
                try:
                    tracks = (schema.get("apply") or {}).get("tracks")
                    tracked = (
                        a for a in schema["artifacts"] if (a["generates"] == tracks if tracks else a["id"] == "tasks")
                    )
                    self.tracks = next((str(artifact["generates"]) for artifact in tracked), "")
                except (KeyError, TypeError, AttributeError) as error:
                    raise Problem(f"{file} needs `artifacts`, each with an `id` and `generates`.") from error
                return
        if name != BUILT_IN:
            raise Problem(f'there is no schema "{name}".')
        self.tracks, self.is_built_in = "tasks.md", True

    def asks(self, key: str) -> bool:
        return self.values.get(key, False) is not False

    def grants(self, key: str) -> bool:
        return self.asks(key) and not self.fault
