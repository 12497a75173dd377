"""What should be there and is not: required files, and what documents name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject
from nosayso.kernel.globs import compile_globs, in_globs
from nosayso.kernel.project import CONFIG

INSTRUCTIONS = (
    r"(?:^|/)(?:(?:AGENTS|CLAUDE|GEMINI)(?:\.\w+)?\.md|SKILL\.md|\.(?:cursor|windsurf|cline)rules"
    r"|copilot-instructions\.md|[^/]+\.instructions\.md|\.(?:cursor|claude)/rules/.+\.mdc?"
    r"|\.nosayso/instructions/.+\.md)$"
)


def faults(subject: Subject) -> Iterator[Fault]:
    for pattern in subject.patterns("required"):
        globs = compile_globs([pattern])
        if not any(in_globs(path, globs) for path in subject.files):
            line = subject.line_with(CONFIG, pattern.lstrip("/"))
            yield Fault("file-missing", f"`{pattern}` is required, and no file matches it.", CONFIG, line, pattern)
    yield from (fault for fault in dead_references(subject) if not is_instruction(fault.path))


def dead_references(subject: Subject) -> Iterator[Fault]:
    for gone in subject.graph.gone:
        message = f"this names the {gone.kind} `{gone.name}`, which is not there."
        yield Fault("dead-reference", message, gone.path, gone.line, gone.name)


def is_instruction(path: str) -> bool:
    return bool(re.search(INSTRUCTIONS, path))


DIMENSION = Dimension(stop=("stub", "placeholder"), warn=("todo", "hollow-function"), of_files=faults)
