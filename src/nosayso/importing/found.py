"""What a reader gives. None of those systems runs a check before it says "done", so each "done" is only a claim."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from nosayso.kernel import frontmatter
from nosayso.kernel.encodings import as_text
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.project import Project
from nosayso.memory.progress import Progress
from nosayso.spec.page import Page

LARGEST = 8 << 20
DONE = ("done", "complete", "completed", "archived", "merged", "verified")
DROPPED = ("skipped", "cancelled", "canceled")
_BARE = re.compile(r"""(?m)^( *+(?>(?:- ++)?[\w-]+: ++|- ++(?![\w-]+: *$)))([^\s"'\[{|>#].*)""")
"""A line with a value that is neither quoted nor a structure."""


class Task(Record):
    id: str
    title: str = ""
    status: str = ""
    files: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def is_claimed(self) -> bool:
        return self.status.lower() in DONE

    @property
    def is_dropped(self) -> bool:
        return self.status.lower() in DROPPED

    @property
    def text(self) -> str:
        return one_line(f"{self.id}: {self.title}" if self.title not in ("", self.id) else self.id, 300)


class Work(Record):
    """Becomes a flow."""

    source: str
    name: str
    intent: str
    tasks: Sequence[Task]
    parent: str = ""
    """The source of the work that this is a part of."""


class Lesson(Record):
    source: str
    front: Json
    body: str


@dataclass
class Found:
    project: Project
    works: list[Work] = field(default_factory=list)
    lessons: list[Lesson] = field(default_factory=list)
    events: list[tuple[str, Progress]] = field(default_factory=list)
    limits: dict[str, list[str]] = field(default_factory=dict)
    """Patterns, by their key under `[write]`."""
    problems: list[str] = field(default_factory=list)

    def files(self, pattern: str) -> list[str]:
        root = Path(self.project.root)
        return sorted(path.relative_to(root).as_posix() for path in root.glob(pattern) if not path.is_dir())

    def has(self, source: str) -> bool:
        return os.path.lexists(os.path.join(self.project.root, source))

    @contextmanager
    def reading(self, source: str) -> Iterator[None]:
        """Whatever is wrong with one file, it is named, and the rest goes on."""
        try:
            yield
        except json.JSONDecodeError as error:
            self.problems.append(f"{source}, line {error.lineno}: this is not JSON ({error.msg}).")
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            self.problems.append(f"{source}, line {line}: this is not YAML ({error.problem}).")
        except (Problem, OSError, ValueError, RecursionError, yaml.YAMLError) as error:
            cause = one_line(error.strerror or "" if isinstance(error, OSError) else str(error), 300)
            self.problems.append(cause if cause.startswith(source) else f"{source}: {cause}")

    def text(self, source: str) -> str:
        path = Path(self.project.root, source)
        if self.project.relative(str(path)) is None:
            raise Problem("it is a link that leads out of the project. Put a copy in its place.")
        if not path.is_file() or path.stat().st_size > LARGEST:
            raise Problem("it is no plain file, or is over 8 MB. Make it a smaller file.")
        return as_text(path.read_bytes())

    def data(self, source: str) -> Json:
        """Keys at the top are in small letters and without underscores, as both spellings are in use."""
        text = self.text(source)
        return mapping(json.loads(text) if source.endswith(".json") else _yaml(text) or {}, "the file")

    def document(self, source: str) -> frontmatter.Document:
        return frontmatter.parse(self.text(source), source)

    def learn(self, source: str, kind: str, title: str, body: str, **fields: object) -> None:
        self.lessons.append(Lesson(source, {"type": kind, "title": one_line(title, 100), **fields}, body.strip()))

    def claim(self, source: str, title: str, lines: Sequence[str]) -> None:
        """A draft is found by a search, and is never told to an agent as a fact."""
        body = f"{source} says so. nosayso has seen no evidence.\n\n" + "\n".join(f"- {line}" for line in lines)
        self.learn(source, "Claim", title, body, status="draft")


def _yaml(text: str) -> Any:
    """KnowledgeOS takes the rest of a line for its value, be it `Fix: this` or `*.key`, which YAML refuses."""
    try:
        return _strict_yaml(text)
    except (yaml.YAMLError, Problem):
        return _strict_yaml(_BARE.sub(_quoted, text))


def _quoted(line: re.Match[str]) -> str:
    return line[1] + json.dumps(line[2].partition(" #")[0].strip(), ensure_ascii=False)


def _strict_yaml(text: str) -> Any:
    """Every value stays text, so that `T001`, `007` and `no` are read alike."""
    if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
        raise Problem("it has a YAML alias. Put a value that begins with `*` in quotes.")
    return yaml.load(text, yaml.BaseLoader)


def mapping(value: object, what: str) -> Json:
    if not isinstance(value, dict):
        raise Problem(f"{what} must hold names with their values.")
    return {str(key).lower().replace("_", ""): item for key, item in value.items()}


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def words(value: object) -> str:
    """YAML takes an item with a colon in it for a mapping."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {words(item)}" for key, item in value.items())
    return ", ".join(map(words, value)) if isinstance(value, list) else " ".join(str(value or "").split())


def sections(markdown: str) -> Iterator[tuple[str, str]]:
    """Each `##` heading with what is under it."""
    page = Page(markdown)
    for _, lines in page.sections():
        yield page.headings[lines.start - 1].title, page.text(lines.start, lines.stop).strip()


def items(text: str) -> list[str]:
    """The outer items of a list, or the parts under `###` headings."""
    start = r"(?m)^### +(?:\d+[.)] +)?" if re.search(r"(?m)^### ", text) else r"(?m)^(?:[-*+]|\d+[.)]) +"
    return [item for part in re.split(start, text)[1:] if (item := part.strip().removesuffix("---").strip())]


def headline(item: str) -> str:
    """Its opening words in bold, or else its first line."""
    bold = re.match(r"(?s)\*\*(.+?)\*\*", item)
    return " ".join((bold[1] if bold else item.partition("\n")[0]).split()).rstrip(".:")
