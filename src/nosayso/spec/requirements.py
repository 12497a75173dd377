"""Requirements, as a main spec holds them and as a delta changes them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from nosayso.spec.page import Heading, Page

SECTIONS = {f"{verb.lower()} requirements": verb for verb in ("ADDED", "MODIFIED", "REMOVED", "RENAMED")}
_OPENING = re.compile(r"(?i)###\s*Requirement:(.+)")
_BULLET = re.compile(r"\s*+[-*+]\s*+`?###\s*Requirement:(.+)")
_RENAME = re.compile(r"\s*+[-*+]?\s*+(FROM|TO):\s*+`?###\s*Requirement:(.+)")
_FIELD = re.compile(r"\*\*[^*]+\*\*:")


class Name(NamedTuple):
    name: str
    line: int


class Requirement(NamedTuple):
    name: str
    line: int
    block: str
    """All of it, from its heading."""
    text: str
    scenarios: tuple[str, ...]
    is_shown: bool
    """Whether any scenario has a body."""

    def drops(self, old: Requirement) -> list[str]:
        """The scenarios that would be lost if this took the other's place."""
        return list((Counter(old.scenarios) - Counter(self.scenarios)).elements())


def fold(name: str) -> str:
    """Names that are equal in this form are too near to live in one spec."""
    return " ".join(name.lower().split())


def _name(title: str) -> str:
    """Without the hashes that may close a heading."""
    title = title.strip()
    bare = title.rstrip("#")
    return bare.rstrip() if bare.endswith((" ", "\t")) else title


class Document(Page):
    """A page with `### Requirement:` headings."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.source = text
        self.names = {at: _name(match[1]) for at in self.hashed if (match := _OPENING.match(self.lines[at]))}

    def names_in(self, lines: range) -> list[int]:
        return [at for at in self._hashed_in(lines) if at in self.names]

    def requirements_in(self, lines: range) -> Iterator[Requirement]:
        starts = self.names_in(lines)
        for at, stop in zip(starts, [*starts, lines.stop][1:], strict=True):
            scenarios = [heading for heading in self.headings_in(range(at, stop)) if heading.level == 4]
            names = tuple(re.sub(r"(?i)^Scenario:\s*", "", _name(heading.title)) for heading in scenarios)
            is_shown = any(self.text(heading.at + 1, min(heading.stop, stop)) for heading in scenarios)
            yield Requirement(self.names[at], at + 1, self.text(at, stop), self.statement(at, stop), names, is_shown)

    def headings_in(self, lines: range) -> list[Heading]:
        return [self.headings[at] for at in self._hashed_in(lines) if at in self.headings]

    def _hashed_in(self, lines: range) -> list[int]:
        return self.hashed[bisect_left(self.hashed, lines.start) : bisect_left(self.hashed, lines.stop)]

    def statement(self, heading: int, stop: int) -> str:
        """What stands between a heading and the next. Lines such as `**ID**: 7` count only if there is nothing else."""
        lines = []
        for at, line in self.prose(range(heading + 1, stop)):
            if at in self.headings:
                break
            lines.append(line.strip())
        return "\n".join([line for line in lines if not _FIELD.match(line)] or lines)


class Spec(Document):
    """A main spec."""

    @cached_property
    def listing(self) -> range | None:
        return self.section("requirements")

    @cached_property
    def requirements(self) -> list[Requirement]:
        return list(self.requirements_in(self.listing or range(0)))

    @cached_property
    def faults(self) -> list[tuple[int, str]]:
        """What would make a merge lose text, by line."""
        found = [
            (lines.start, f"`## {SECTIONS[title]} Requirements` belongs in a change. Move these to `## Requirements`.")
            for title, lines in self.sections()
            if title in SECTIONS
        ]
        first: dict[str, int] = {}
        for at, name in self.names.items():
            if at not in self.headings:
                continue
            if at not in (self.listing or ()):
                found.append((at + 1, f'"{name}" is outside `## Requirements`, where no tool sees it. Move it there.'))
            elif first.setdefault(name, at) != at:
                found.append((at + 1, f'"{name}" is on line {first[name] + 1} too. Rename or delete one.'))
        return sorted(found)


class Delta(Document):
    """What a change does to one capability."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.added: list[Requirement] = []
        self.modified: list[Requirement] = []
        self.removed: list[Name] = []
        self.renamed: list[tuple[Name, Name]] = []
        self.unpaired: list[Name] = []
        self.asides: list[Heading] = []
        """The `###` headings among added and modified requirements that are none."""
        self.strays = dict(self.names)
        """The requirements in no delta section."""
        sections = [(SECTIONS[title], lines) for title, lines in self.sections() if title in SECTIONS]
        self.has_sections = bool(sections)
        for verb, lines in sections:
            headings = self.headings_in(lines)
            for at in self.names_in(lines):
                del self.strays[at]
            if verb == "REMOVED":
                self.removed += self._removals(lines)
            elif verb == "RENAMED":
                self._pair(lines)
            else:
                (self.added if verb == "ADDED" else self.modified).extend(self.requirements_in(lines))
                self.asides += [one for one in headings if one.level == 3 and one.title and one.at not in self.names]

    @property
    def has_entries(self) -> bool:
        return bool(self.added or self.modified or self.removed or self.renamed)

    def _removals(self, lines: range) -> Iterator[Name]:
        for at, line in self.prose(lines):
            if at in self.names:
                yield Name(self.names[at], at + 1)
            elif bullet := _BULLET.match(line):
                yield Name(_name(bullet[1].rstrip().removesuffix("`")), at + 1)

    def _pair(self, lines: range) -> None:
        waiting: list[Name] = []
        for at, line in self.prose(lines):
            if match := _RENAME.match(line):
                name = Name(_name(match[2].rstrip().removesuffix("`")), at + 1)
                if match[1] == "FROM":
                    self.unpaired += waiting
                    waiting = [name]
                elif waiting:
                    self.renamed.append((waiting.pop(), name))
                else:
                    self.unpaired.append(name)
        self.unpaired += waiting
