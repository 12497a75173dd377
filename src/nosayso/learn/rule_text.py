"""A new rule as TOML, the way a person would write it."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit

from nosayso.kernel import packs
from nosayso.kernel.lean import Json
from nosayso.kernel.rule import Rule
from nosayso.kernel.rulebook import read_rule
from nosayso.kernel.table import Table


def stopping(on: str, when: Json, message: str, matches: Sequence[object], passes: Sequence[object]) -> Json:
    return {"on": on, "when": when, "action": "stop", "message": plain(message), "matches": matches, "passes": passes}


def running(program: str, args: Sequence[str]) -> Json:
    """The condition that a command is this program, with these among its arguments."""
    return {"program": program} | ({"args": {"all": list(args)}} if args else {})


def plain(message: str) -> str:
    """Braces in a message would name a field."""
    return message.replace("{", "{{").replace("}", "}}")


def written(name: str, fields: Json) -> str:
    table = tomlkit.table()
    table.update({key: _inline(value) for key, value in fields.items()})
    return tomlkit.dumps({"rules": {name: table}})


def read(name: str, text: str) -> tuple[str, Rule]:
    """It raises a `Problem` if the rule disagrees with its examples."""
    return read_rule(name, Table("", tomllib.loads(text)["rules"][name], "rules", name), packs.load("facts"))


def _inline(value: Any) -> Any:
    """Conditions on one line, and patterns without doubled backslashes."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    is_literal = isinstance(value, str) and value.isprintable() and "'" not in value and {*value} & {"\\", '"'}
    return tomlkit.string(value, literal=True) if is_literal else value
