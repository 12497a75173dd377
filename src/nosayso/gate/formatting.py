"""Formatting alone is no change."""

from __future__ import annotations

import ast
import os
import re
import warnings

_BRACED = {".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".go", ".rs", ".java", ".kt", ".cs", ".c", ".cpp", ".json"}
_TOKEN = re.compile(rb"""//[^\n]*|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|`[^`]*`?|/[^\n/]*/|\w+|[-+&|=<>!]+|\S""")


def is_formatting(path: str, before: bytes, after: bytes) -> bool:
    suffix = os.path.splitext(path)[1].lower()
    if suffix in (".py", ".pyi", *_BRACED) and _letters(before) == _letters(after):
        shape = _tokens if suffix in _BRACED else _syntax
        return shape(before) == shape(after)
    return False


def _letters(source: bytes) -> bytes:
    """What no formatter alters. Comparing these first spares nearly every real change the parsing."""
    return source.translate(None, b" \t\r\n,;()'\"\\")


def _syntax(source: bytes) -> object:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        return source


def _tokens(source: bytes) -> object:
    tokens = [token.rstrip() if token.startswith(b"//") else token for token in _TOKEN.findall(source)]
    followed = zip(tokens, [*tokens[1:], b""], strict=False)
    return [token for token, following in followed if not (token == b"," and following in (b"]", b"}"))]
