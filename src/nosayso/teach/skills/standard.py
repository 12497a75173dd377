"""The rules of the Agent Skills standard, to the letter of its validator (`agentskills validate`, skills-ref 0.1.1)."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

import yaml

FIELDS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
LONGEST = {"name": 64, "description": 1024, "compatibility": 500}
_REFUSED = {
    yaml.FlowSequenceStartToken: "`[…]`",
    yaml.FlowMappingStartToken: "`{…}`",
    yaml.AnchorToken: "`&`",
    yaml.AliasToken: "`*`",
    yaml.TagToken: "`!`",
}

Fault = tuple[int, str]
"""A line, and what is wrong there."""


class _Unreadable(Exception):
    """Its arguments are a fault."""


def faults(text: str, folder: str) -> list[Fault]:
    try:
        fields = _fields(text)
    except _Unreadable as error:
        return [(error.args[0], error.args[1])]
    found = [(1, f"`{key}` is missing.") for key in FIELDS[:2] if key not in fields]
    for key, (line, value) in fields.items():
        found += [(line, cause) for cause in _field_faults(key, value, folder)]
    return found


def is_loadable(text: str, name: str) -> bool:
    try:
        fields = _fields(text)
    except _Unreadable:
        return False
    return "description" in fields and fields.get("name", (0, None))[1] == name


def is_name(name: str) -> bool:
    words = name.split("-")
    return len(name) <= LONGEST["name"] and name == name.lower() and all(word.isalnum() for word in words)


def _field_faults(key: str, value: object, folder: str) -> Iterator[str]:
    if key not in FIELDS:
        yield f"the standard has no field `{key}`. Move it under `metadata`, unless an agent needs it here."
    elif key not in LONGEST:
        return
    elif not isinstance(value, str) or (key != "compatibility" and not value.strip()):
        yield f"`{key}` must be some text."
    elif key == "name":
        name = unicodedata.normalize("NFKC", value.strip())
        if not is_name(name):
            yield "`name` must be at most 64 lower-case letters and digits, with single hyphens between them."
        if name != unicodedata.normalize("NFKC", folder):
            yield f"the name is `{name}` and the folder is `{folder}`. Make them the same."
    elif len(value) > LONGEST[key]:
        yield f"`{key}` has {len(value):,} characters. Cut it to {LONGEST[key]:,}."


def _fields(text: str) -> dict[str, tuple[int, object]]:
    """The validator cuts at the first two `---` wherever they are, and reads StrictYAML, where every scalar is text."""
    before, *parts = text.replace("\r\n", "\n").replace("\r", "\n").split("---", 2)
    if before or len(parts) < 2:
        hint = " Save the file without a byte order mark." * before.startswith("\ufeff")
        raise _Unreadable(1, f"the file must begin with front matter, between two lines of `---`.{hint}")
    head = re.sub("[\x85\u2028\u2029]", " ", parts[0])  # They end a line for PyYAML, and not for the validator.
    try:
        for token in yaml.scan(head, yaml.BaseLoader):
            if sign := _REFUSED.get(type(token)):
                raise _Unreadable(_line(token), f"the standard's YAML has no {sign}. Put the value in quotes.")
        top = yaml.compose(head, yaml.BaseLoader)
        if not isinstance(top, yaml.MappingNode):
            raise _Unreadable(1, "the front matter must be lines of `name: value`.")
        _check(top)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = "the front matter is not YAML. Put a value that holds `: ` in quotes, and keep `---` out of it."
        raise _Unreadable(mark.line + 1 if mark else 1, cause) from error
    return {key.value: (_line(key), value.value) for key, value in top.value}


def _check(node: yaml.Node) -> None:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check(item)
    elif isinstance(node, yaml.MappingNode):
        keys, indents = set(), set()
        for key, value in node.value:
            if not isinstance(key.value, str) or key.value in keys:
                raise _Unreadable(_line(key), "each field needs a name of its own. Keep one of these.")
            keys.add(key.value)
            indents |= {value.start_mark.column} if isinstance(value, yaml.MappingNode) else set()
            if len(indents) > 1:
                raise _Unreadable(_line(key), "indent these fields as far as those above.")
            _check(value)


def _line(where: yaml.Node | yaml.Token) -> int:
    return where.start_mark.line + 1 if where.start_mark else 1
