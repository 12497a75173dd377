"""Statements that destroy a database's data wholesale."""

from __future__ import annotations

import os

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import Effect
from nosayso.guard.effects import names_test_data
from nosayso.guard.places import is_scratch
from nosayso.kernel.shell import Arg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nosayso.guard.line import Line
    from nosayso.kernel.lean import Json
    from nosayso.kernel.shell import Command

HINTS = ("drop", "truncate", "delete", "update", "remove", "flush")
TEXT = r"""(?s)'[^']*'|--[^\n]*|/\*.*?(?:\*/|\Z)"""
BREAK = r"(?i);|\bbegin\s|[()]\s*(?=delete\s+from\b)"
NAME = r"""([\w."`\[\]]++)"""
EVERY_ROW = r"(?:(?!\bwhere\b).)*(?:\bwhere\s+(?:1\s*=\s*1|true|1)\s*)?$"
STATEMENTS = (
    (rf"drop\s+(table|database|schema|keyspace|owned\s+by)\s+(?:if\s+exists\s+)?{NAME}", "the {0} {1}"),
    (rf"truncate\s+(?:table\s+)?{NAME}", "every row of {0}"),
    (rf"delete\s+from\s+{NAME}{EVERY_ROW}", "every row of {0}"),
    (rf"update\s+{NAME}\s+set\s{EVERY_ROW}", "values in every row of {0}"),
    (rf"alter\s+table\s+{NAME}\s+drop\s+(?!constraint|index|key|foreign|primary|check)", "a column of {0}"),
    (r"flush(?:all|db)\b", "every key"),
    (r".{0,300}?\bdropDatabase\s*\(", "the database"),
    (r"db\b.{0,300}?\.(?:drop\s*\(|(?:deleteMany|remove)\s*\(\s*(?:\{\s*\})?\s*\))", "a whole collection"),
)
SAFER = "Take a backup first, narrow it with WHERE, or use a test database."


def of_client(line: Line, command: Command, spec: Json, is_here: bool) -> Iterator[Effect]:
    words, carriers, readers = command.argv[1:], spec["text"].split(), spec.get("file", "").split()
    args = Arguments(words, f"{spec['text']} {spec.get('file', '')} {spec.get('values', '')}")
    pairs = [(words[at - 1], words[at]) for at in range(1, len(words))]
    texts = [*args.values(spec["text"]), *(word for option, word in pairs if option in carriers)]
    texts += [word for word in words if " " in word and not word.startswith("-")]
    names = [*args.values(spec.get("file", "")), *(word for option, word in pairs if option in readers)]
    names += [Arg(text.split()[-1]) for text in texts if text.startswith((".read ", "\\i ", "source "))]
    scripts = [line.content(path) for path in line.paths(command, names)]
    scripts += [line.output(source) or "" for text in texts for source in text.sources]
    if "local" in spec and is_here:
        database = line.path(command, args.operands[0]) if args.operands else None
        if database is None or not os.path.exists(database) or _is_copy(database, line) or "-readonly" in words:
            return
    if not names_test_data(command.replace(argv=tuple(w for w in command.argv if w not in names))):
        yield from of_statements(";\n".join([*texts, *scripts, line.input(command) or ""]))


def _is_copy(database: str, line: Line) -> bool:
    return is_scratch(os.path.realpath(database)) and not database.startswith(line.start or "\0")


def of_statements(text: str) -> Iterator[Effect]:
    """A table that the same text creates first, and a transaction that it rolls back, lose nothing."""
    lowered = text.lower()
    if not any(hint in lowered for hint in HINTS):
        return
    import re

    parts = re.split(BREAK, re.sub(TEXT, " ", text))
    statements = [part.strip() for part in parts if part.strip()]
    if statements and statements[-1].lower() == "rollback" and "commit" not in lowered:
        return
    created: set[str] = set()
    for statement in statements:
        if made := re.match(rf"(?i)create\s+(?:temp\w*\s+)?table\s+(?!if\b){NAME}", statement):
            created.add(made[1])
        for pattern, what in STATEMENTS if any(hint in statement.lower() for hint in HINTS) else ():
            if (found := re.match(f"(?is){pattern}", statement)) and created.isdisjoint(found.groups()):
                yield Effect("destroy", what=what.format(*found.groups()), safer=SAFER)
                return
