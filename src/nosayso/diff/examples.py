"""Tries a rule's patterns on its own examples."""

from __future__ import annotations

import re
from typing import Any

from nosayso.diff import files, language
from nosayso.diff.reading import read
from nosayso.diff.records import FileChange
from nosayso.diff.source import Source
from nosayso.kernel.lean import Json
from nosayso.kernel.rule import Rule
from nosayso.kernel.table import Table

_PATTERNS = ("find", "gone")


def read_syntax(rule: Rule, content: Json, table: Table) -> Json:
    """The patterns of a project's own rule, by language. It is refused unless they agree with its examples."""
    if not content:
        table.fail("", f"rule `{rule.id}` has no patterns", f"Add a table such as [rules.{rule.id}.syntax.python].")
    syntax = {}
    for spelled, part in table.tables("syntax", content):
        name = part.choice(
            "", spelled.lower().replace("typescript", "javascript"), files.pack()["examples"], "language"
        )
        listed = {key: [value] if isinstance(value, dict) else value for key, value in part.content.items()}
        blank: Json = {key: [] for key in (*_PATTERNS, "hints", "matches", "passes")}
        values = Table(part.file, listed, *part.keys).read(blank, required=("matches", "passes"))
        syntax[name] = {key: values[key] for key in (*_PATTERNS, "hints") if values[key]}
        _try(rule.replace(syntax=syntax), name, values, part)
    return syntax


def _try(rule: Rule, name: str, values: Json, table: Table) -> None:
    for key, wanted in (("matches", True), ("passes", False)):
        for example in values[key]:
            if isinstance(example, dict):
                Table(table.file, example, *table.keys, key).read({"path": "", "before": "", "after": ""})
            try:
                found = fires(rule, name, example)
            except Exception as error:  # ast-grep has no error type of its own.
                cause = str(error).partition("Stack backtrace")[0].strip().splitlines()[-1]
                table.fail("find", f"this is not a pattern ({re.sub(r'^[ 0-9:]+', '', cause).rstrip('.')})")
            if found != wanted:
                table.fail(key, f"rule `{rule.id}` {'misses' if wanted else 'matches'} its example {example!r}")


def fires(rule: Rule, name: str, example: Any) -> bool:
    """An example is new code, or a table of `before`, `after` and perhaps `path`."""
    example = example if isinstance(example, dict) else {"after": str(example)}
    role = "tests" if any(field == "role" and wanted == ["tests"] for field, _, wanted in rule.when) else "source"
    usual, *frames = files.pack()["examples"][name][role]
    path = example.get("path") or usual
    sides = (example.get(side) for side in ("before", "after"))
    framed = [_framed(path, text, frames, role == "tests" and path == usual) if text else None for text in sides]
    return bool(read([FileChange(path, *framed)], {"code": [rule.fields()]}).facts)


def _framed(path: str, text: str, frames: list[str], as_test: bool) -> bytes:
    if not (spoken := language.of(path)):
        return text.encode()
    for frame in frames:
        indent = frame.partition("…")[0].rpartition("\n")[2]
        whole = frame.replace("…", text.replace("\n", f"\n{indent}")) + "\n"
        source = Source(path, whole, spoken)
        # A parser that recovers from an error puts in what it misses, as a node without text.
        if not (source.errors or source.root.find(regex="^$")) and (source.tests or not as_test):
            return whole.encode()
    return text.encode()
