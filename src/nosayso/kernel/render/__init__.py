"""Findings as they leave the machine. They quote other people's text, which must stay text and hold no secret."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from nosayso.kernel.finding import ACTIONS, Finding, one_line
from nosayso.kernel.redact import redact

WIDTH = 2000
# A CI runner obeys a line of the log that begins with `::`, or has `##[` or `##vso[` anywhere in it.
_COMMAND = re.compile(r"(?m)^[^\S\n]*:(?=:)|##(?=(?:vso)?\[)")
_COMMAND_IN_JSON = re.compile(r"##(?=(?:vso)?\[)")


def line(text: str) -> str:
    return one_line(redact(text[: 8 * WIDTH]), WIDTH)


def shown(findings: Iterable[Finding]) -> list[Finding]:
    """The strictest first, each text on one line."""
    return [
        finding.replace(message=line(finding.message), details=tuple(map(line, finding.details)))
        for finding in sorted(findings, key=lambda finding: -ACTIONS.index(finding.action))
    ]


def inert(text: str) -> str:
    """Text that no CI runner takes for a command."""
    printable = text.translate({ord(char): " " for char in set(text) if not char.isprintable() and char != "\n"})
    return _COMMAND.sub(r"\g<0> ", printable)


def as_json(value: object) -> str:
    return _COMMAND_IN_JSON.sub(r"#\\u0023", json.dumps(_redacted(value), indent=2))


def _redacted(value: Any) -> Any:
    if hasattr(value, "fields"):
        value = value.fields()
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_redacted, value))
    return _text(value) if isinstance(value, str) else value


@lru_cache(1 << 14)  # A large answer repeats its paths and its kinds.
def _text(value: str) -> str:
    """A file name that is not UTF-8 holds lone surrogates, which other programs' parsers refuse."""
    return redact(value).encode(errors="replace").decode()
