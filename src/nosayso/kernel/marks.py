"""Reads what a rule says of the events before the present one, and works out the cues by which it can be skipped."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from nosayso.kernel.globs import compile_globs
from nosayso.kernel.lean import Json
from nosayso.kernel.rule import CONDUCT, TESTS, Mark
from nosayso.kernel.table import Table

if TYPE_CHECKING:
    from nosayso.kernel.rule import Condition, Cues

MOST_TIMES = 50
_PATTERN: Json = {"on": "", "when": {}, "unless": {}, "hints": []}
_MARK: Json = _PATTERN | {"times": 1, "same": [], "by": "self", "named": False, "minutes": 0, "until": []}
_ENDS: Json = {
    "prompt": {"on": "prompt"},
    "reply": {"on": "reply"},
    "edit": {"on": "path", "when": {"action": "write"}},
}
_ACTIONS = {"command": ["shell", "mcp"], "lines": ["write", "shell"], "path": ["write", "read", "shell", "mcp"]}
"""The calls that can state such a fact."""


def read_marks(table: Table, key: str, given: Sequence[Any], subjects: Json) -> list[Json]:
    marks = []
    for number, content in enumerate(given):
        if not isinstance(content, dict):
            table.fail(key, f'`{key}` must be a table such as {{ on = "prompt" }}, or a list of them')
        inner = Table(table.file, listed(content, "until"), *table.keys, key)
        marks.append(_read_mark(f"{table.keys[-1]} {key} {number}", inner, subjects).fields())
    return marks


def listed(content: Json, *keys: str) -> Json:
    """One table stands for a list of one."""
    return {
        key: [value] if key.lower() in keys and isinstance(value, dict) else value for key, value in content.items()
    }


def _read_mark(name: str, table: Table, subjects: Json) -> Mark:
    values = table.read(_MARK, ["on"])
    mark = _read_pattern(name, table, values, subjects)
    if values["times"] not in range(1, MOST_TIMES + 1):
        table.fail("times", f"`times` must be a whole number from 1 to {MOST_TIMES}")
    if not values["minutes"] >= 0:
        table.fail("minutes", "`minutes` cannot be below 0")
    ends = (
        end if isinstance(end, dict) else _ENDS[table.choice("until", end, _ENDS, "end")] for end in values["until"]
    )
    tables = (Table(table.file, end, *table.keys, "until") for end in ends)
    return mark.replace(
        times=values["times"],
        same=[table.choice("same", field, subjects[mark.on], "field") for field in values["same"]],
        by=table.choice("by", values["by"], ("self", "others", "anyone"), "`by` value"),
        named=values["named"] if "named" in map(str.lower, table.content) else None,
        minutes=values["minutes"],
        until=[_read_pattern("", end, end.read(_PATTERN, ["on"]), subjects).fields() for end in tables],
    )


def _read_pattern(name: str, table: Table, values: Json, subjects: Json) -> Mark:
    subject = table.choice("on", values["on"], CONDUCT, "subject that can be remembered")
    when, unless = (read_conditions(table, key, values[key], subjects[subject]) for key in ("when", "unless"))
    return Mark(name, subject, when, unless, cues_of(subject, when, values["hints"]))


def read_conditions(table: Table, key: str, content: Json, blank: Json) -> list[Condition]:
    conditions = []
    for spelled, tests in content.items():
        field = table.choice(key, spelled, blank, "field")
        for test, wanted in (tests if isinstance(tests, dict) else {"any": tests}).items():
            test = table.choice(key, test, TESTS, "test")
            wanted = wanted if isinstance(wanted, list) else [wanted]
            try:
                for each in wanted if test == "regex" else ():
                    re.compile(each)
                wanted = compile_globs(wanted) if test == "glob" else wanted
                TESTS[test]([""] if isinstance(blank[field], list) else [blank[field]], wanted)
            except (re.error, TypeError, ValueError, IndexError) as error:
                table.fail(key, f"`{test}` cannot be used on `{field}` like this ({error})")
            conditions.append((field, test, wanted))
    return conditions


def cues_of(subject: str, when: Sequence[Condition], hints: Sequence[object]) -> Cues:
    """The most telling of the conditions that a look at the event's text can settle. The empty word is in any text."""
    wanted = {(field, test): values for field, test, values in when}
    words: list[str | int] = [str(word).lower() for word in hints or wanted.get(("program", "any"), ())]
    if not words and subject in ("call", "result"):
        words = ["<failed>"] * (wanted.get(("failed", "any")) == [True])
        words = words or [int(least) for least in wanted.get(("tokens", "above"), ())[:1]]
        words = words or [
            f"<{name}>".lower() for name in wanted.get(("tool", "any")) or wanted.get(("action", "any"), ())
        ]
    return {CONDUCT[subject]: words or [f"<{action}>" for action in _ACTIONS.get(subject, ())] or [""]}
