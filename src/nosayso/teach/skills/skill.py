"""One skill, read as leniently as the agents read it."""

from __future__ import annotations

import json
import re
import unicodedata
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from nosayso.kernel import frontmatter
from nosayso.kernel.encodings import as_utf8
from nosayso.kernel.errors import Problem
from nosayso.kernel.tokens import weight
from nosayso.teach.record import seal
from nosayso.teach.skills import standard

MAIN = "SKILL.md"
ENGINE, LEARNED, PRODUCT = BUCKETS = ("engine", "learned", "product")
_BARE_COLON = re.compile(r"""(?m)^([\w-]+): +([^\s"'|>][^\r\n]*: [^\r\n]*)""")


class File(NamedTuple):
    data: bytes
    executable: bool = False


class Skill:
    def __init__(self, name: str, folder: str, files: dict[str, File]) -> None:
        """`folder` is for messages and records. The files go by their paths within it."""
        self.name, self.folder, self.files = name, folder, files
        self.main = main_of(list(files))
        self.file = f"{folder}/{self.main}"

    @cached_property
    def text(self) -> str:
        return as_utf8(self.files[self.main].data, self.file)

    @cached_property
    def document(self) -> frontmatter.Document:
        """`description: Use when: …` is not YAML, but it is common, and the agents take it."""
        try:
            return frontmatter.parse(self.text, self.file)
        except Problem:
            head = re.match(r"(?s).*?---.*?\n---", self.text)
            at = head.end() if head else 0
            quoted = _BARE_COLON.sub(lambda m: f"{m[1]}: {json.dumps(m[2], ensure_ascii=False)}", self.text[:at])
            return frontmatter.parse(quoted + self.text[at:], self.file)

    @property
    def description(self) -> str:
        given = self.document.get("description")
        if not (isinstance(given, str) and given.strip()):
            self.document.fail("description", "a skill needs a `description`: what it does, and when to use it.")
        return " ".join(given.split())

    @property
    def cost(self) -> int:
        """The tokens that every session pays for it."""
        return weight(f"{self.name}: {self.description}")

    def metadata(self, key: str) -> str:
        given = self.document.get("metadata")
        value = {name.lower(): value for name, value in given.items()}.get(key) if isinstance(given, dict) else None
        return " ".join(map(str, value)) if isinstance(value, list) else str(value or "").strip()

    @property
    def bucket(self) -> str:
        given = self.metadata("bucket").lower()
        return given if given in BUCKETS else PRODUCT

    @property
    def needs(self) -> list[str]:
        return self.metadata("needs").replace(",", " ").split()

    @property
    def domains(self) -> list[str]:
        return sorted(path for path in self.files if re.fullmatch(r"domains/[^/]+\.md", path))

    @property
    def seal(self) -> str:
        listing = "".join(f"{path}\0{seal(file.data)}\0" for path, file in sorted(self.files.items()))
        return sha256(listing.encode()).hexdigest()[:16]

    def copy(self) -> dict[str, File]:
        """Byte for byte, unless a strict reader could not load it. Fields that one agent has added stay."""
        main = self.files[self.main]
        if not standard.is_loadable(self.text, self.name):
            given = self.document.values
            values = {key.lower() if key.lower() in standard.FIELDS else key: given[key] for key in given}
            main = File(frontmatter.compose(values | {"name": self.name}, self.document.body).encode())
        return {path: file for path, file in self.files.items() if path != self.main} | {MAIN: main}


def main_of(names: list[str]) -> str:
    """Which of a folder's files makes it a skill, if any does."""
    return min((name for name in names if name.lower() == MAIN.lower()), default="")


def plain_name(given: str) -> str:
    return unicodedata.normalize("NFKC", given.strip()).lower()
