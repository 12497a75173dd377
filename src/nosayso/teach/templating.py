"""Renders Jinja text that anybody may have written. It sees the values it is given, and no file or Python object."""

from __future__ import annotations

import json
import re
import traceback
from collections.abc import Mapping
from functools import lru_cache

from jinja2 import StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from nosayso.kernel.errors import Problem

_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
"""JSON allows these in a string. TOML or YAML does not, or takes them for the end of a line."""


def quoted(value: object) -> str:
    """Text, a number, a truth value or a list of them, on one line that JSON, YAML and TOML all read alike."""
    text = json.dumps(value, ensure_ascii=False, default=str)  # `str` of an undefined name says which it is.
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


_ENVIRONMENT = ImmutableSandboxedEnvironment(
    undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True, lstrip_blocks=True
)
_ENVIRONMENT.filters.update(json=quoted, toml=quoted, yaml=quoted)
_compiled = lru_cache(_ENVIRONMENT.from_string)


def render(text: str, values: Mapping[str, object], name: str) -> str:
    """`name` is where the text is from, for a message."""
    try:
        return _compiled(text).render(values)
    except TemplateSyntaxError as error:
        raise Problem(f"{name}, line {error.lineno}: {str(error.message).rstrip('.')}.") from error
    except Exception as error:  # A template's own expressions can raise anything.
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        cause = str(error).rstrip(".") or type(error).__name__
        raise Problem(f"{name}, line {lines[-1] if lines else 1}: {cause}.") from error
