"""A failing test may print a secret that has no telling shape. The values that the project could read are known."""

from __future__ import annotations

import os
import re

from nosayso.checks.site import Site
from nosayso.kernel import state
from nosayso.kernel.redact import MASK, redact
from nosayso.kernel.secrets import is_secret_name, is_secret_path

SHORTEST = 8
_ASSIGNMENT = re.compile(r"""(?m)^\s*(?:export\s+)?(\w+)\s*=\s*["']?([^\s"']+)""")


def masked(texts: list[str], site: Site) -> list[str]:
    pairs = list(os.environ.items())
    for folder in site.upward():
        for path in (os.path.join(folder, name) for name in os.listdir(folder) if ".env" in name):
            if is_secret_path(path) and os.path.isfile(path):
                pairs += _ASSIGNMENT.findall((state.read(path) or b"").decode("utf-8-sig", "replace"))
    # A runner may cut a long value short, so its start is enough.
    starts = {re.escape(value[:SHORTEST]) for name, value in pairs if _is_secret(name, value)}
    known = re.compile(rf"""(?:{"|".join(starts) or "(?!)"})[^\s"']*""")
    return [known.sub(MASK, redact(text)) for text in texts]


def _is_secret(name: str, value: str) -> bool:
    return len(value) >= SHORTEST and is_secret_name(name) and not (value.isalpha() or value.startswith(("/", "http")))
