"""What has been worked out from a project's files. To lose any of it costs only time."""

from __future__ import annotations

import marshal
import os
import sys
from contextlib import suppress
from functools import cache
from typing import Any
from zlib import crc32

from nosayso import __version__
from nosayso.kernel import packs, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import digest, to_json
from nosayso.kernel.project import Project

ANSWERS_KEPT = 6
_OWN_CODE = ("audit", "checks", "diff", "graph", "kernel", "packs", "teach")


class Store:
    """Tables of plain data, a file for each. One that is damaged, or was made on other `terms`, reads as empty."""

    def __init__(self, project: Project, name: str, terms: object = None) -> None:
        self._folder, self._stamp = project.state("kept", name), key_of([_code(), terms]).encode()

    def load(self, name: str) -> dict[Any, Any]:
        with suppress(OSError, Problem):
            data = memoryview(state.read(os.path.join(self._folder, name)) or b"")
            start = len(self._heading(b""))
            if data[:start] == self._heading(data[start:]):
                table: dict[Any, Any] = marshal.loads(data[start:])
                return table
        return {}

    def save(self, name: str, table: dict[Any, Any]) -> None:
        data = marshal.dumps(table)
        with suppress(OSError):
            state.write(os.path.join(self._folder, name), self._heading(data) + data)

    def recall(self, name: str, question: object) -> Any:
        """None if its answer has not been kept."""
        answers, key = self.load(name), key_of(question)
        if key in list(answers)[: ANSWERS_KEPT // 2 * (len(answers) == ANSWERS_KEPT)]:  # It would soon be dropped.
            answers[key] = answers.pop(key)
            self.save(name, answers)
        return marshal.loads(answers[key]) if key in answers else None

    def keep(self, name: str, question: object, answer: Any) -> None:
        answers = self.load(name) | {key_of(question): marshal.dumps(answer)}
        self.save(name, dict(list(answers.items())[-ANSWERS_KEPT:]))

    def _heading(self, data: bytes | memoryview) -> bytes:
        return self._stamp + crc32(data).to_bytes(4)


def key_of(value: object) -> str:
    return digest(to_json(value))[:32]


@cache
def _code() -> str:
    """A dimension or a pattern may be edited while the version stays the same."""
    stamps: list[tuple[str, int, int]] = []
    folders = [os.path.join(os.path.dirname(packs.FOLDER), name) for name in _OWN_CODE]
    for folder in folders:
        for entry in os.scandir(folder):
            if entry.name.endswith((".py", ".toml")):
                stamps.append((entry.name, entry.stat().st_size, entry.stat().st_mtime_ns))
            elif entry.is_dir() and entry.name not in ("__pycache__", "templates", "skills"):
                folders.append(entry.path)
    return key_of([__version__, sys.version, sorted(stamps)])
