"""What may leave this machine. A field that is not listed here stays, and so does one with a value of another kind."""

from __future__ import annotations

import re
from functools import lru_cache

from nosayso.kernel.lean import Json, to_json
from nosayso.kernel.redact import redact

NUMBERS = {
    *("seq", "time", "turn", "line", "status", "seconds", "files", "parts", "passed", "failed", "skipped", "counts"),
    *("tokens", "cost", "context", "weight", "images", "unread"),
    *("human", "attended", "background", "blocked", "asked", "wrong", "whole", "counted"),
}
NAMES = {
    *("kind", "agent", "actor", "role", "call", "tool", "action", "dialect", "refused", "how", "on", "of"),
    *("outcome", "rule", "rules", "override", "profile", "tree", "name", "check", "source"),
    *("mode", "verdict", "model", "producer_models", "cross_model_check"),
}
"""Each is one word of ours, an id, or what a tool, a rule, a check or a model is called."""
GROUPS = {"findings", "checks", "tally", "claims", "run", "judges", "edits"}
CONTENT = {
    *("text", "remark", "output", "given", "search", "added", "removed", "cwd", "path", "paths", "files"),
    *("receipt", "message", "brief", "details", "run", "reason", "failed", "fault"),
}
"""Only on request. Paths are among them, as a file's name can tell as much as a line of it."""

_WITHOUT_CONTENT = NUMBERS | NAMES | GROUPS
_WITH_CONTENT = _WITHOUT_CONTENT | CONTENT
_NAME = re.compile(r"[\w.:/@|+\[\]-]{1,200}")


def allowed(record: Json, content: bool) -> Json:
    """Without what is empty."""
    listed, kept = _WITH_CONTENT if content else _WITHOUT_CONTENT, {}
    for key, value in record.items():
        if key in listed and (value or type(value) is int):
            is_name = key in NAMES and type(value) is str  # As most are, which spares a call for each.
            if (safe := _name(value) if is_name else _allowed(key, value, content)) is not None:
                kept[key] = safe
    return kept


def masked(text: str) -> str:
    """A file name that is not UTF-8 holds lone surrogates, which neither JSON parsers nor protobuf take."""
    return redact(text).encode(errors="replace").decode()


def _allowed(key: str, value: object, content: bool) -> object:
    if isinstance(value, str):
        return _name(value) if key in NAMES else masked(value) if content and key in CONTENT else None
    if isinstance(value, (int, float)):
        return value if key in NUMBERS and abs(value) < 1 << 63 else None
    if isinstance(value, dict):
        if key in GROUPS:
            return allowed(value, content) or None
        # As text, a secret shows by the key that it stands under.
        return masked(to_json(_masked_within(value))) if content and key in CONTENT else None
    if isinstance(value, list | tuple):
        return [kept for item in value if (kept := _allowed(key, item, content)) is not None] or None
    return None


@lru_cache(4096)
def _name(text: str) -> str | None:
    return masked(text) if _NAME.fullmatch(text) else None


def _masked_within(value: object) -> object:
    if isinstance(value, dict):
        return {key: _masked_within(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_masked_within, value))
    return masked(value) if isinstance(value, str) else value
