"""Takes the secrets out of what a judge is shown, and leaves each line where it was."""

from __future__ import annotations

import os
import re

from nosayso.kernel import packs, secrets
from nosayso.kernel.redact import ASSIGNED, MASK, PRIVATE_KEY, fitting_shapes, redact

_KEY_TEXT = re.compile(r"[A-Za-z0-9+/=]{40,}|[A-Za-z0-9+/]{4,}=*(?=(?:\\n|\W){1,40}\Z)")
"""Only this is masked after a key's first line, which code may well mention without ever giving the last."""
_NAME = re.compile(r"[\w-]*$")
SHORTEST = 12


def masked(text: str, path: str = "") -> str:
    is_code = path.rpartition(".")[2].lower() in packs.load("review")["code"]
    real = secrets.find(text) if is_code else []
    for name, value in os.environ.items():
        if len(value) >= SHORTEST and value in text and "\n" not in value and secrets.is_secret_name(name):
            text = text.replace(value, MASK)
    for kind, _, _, pattern in fitting_shapes(text):
        text = re.sub(pattern, lambda match: _hidden(match, kind, is_code), text)  # noqa: B023
    lines = text.split("\n")
    for secret in real:
        if secret.kind != PRIVATE_KEY:
            lines[secret.line - 1] = redact(lines[secret.line - 1])
    return "\n".join(lines)


def _hidden(match: re.Match[str], kind: str, is_code: bool) -> str:
    text, secret = match.string, match["secret"]
    if kind == ASSIGNED and is_code:  # `token = next(tokens)` and `key="name"` are what is under review.
        name = _NAME.findall(text[max(0, match.start() - 60) : match.end("name")])[0]
        if secret[0] not in "\"'`" or not secrets.is_secret_name(name):
            return match[0]
    mask = _KEY_TEXT.sub(MASK, secret) if kind == PRIVATE_KEY else MASK + "\n" * secret.count("\n")
    return text[match.start() : match.start("secret")] + mask + text[match.end("secret") : match.end()]
