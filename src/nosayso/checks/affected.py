"""A check's quicker command, held to the packages that a change touched."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from nosayso.kernel import process
from nosayso.kernel.check import Check

_BY_BRANCH = re.compile(r"(\bturbo\b[^&|;]*? )--affected(?= |$)")
_BY_FOLDER = re.compile(r""" (['"]?)--filter=(?:\.\.\.\{)?(\./[^*'"{}]+?)\}?\1(?= |$)""")


def quicker(check: Check, root: str, changed: Iterable[str]) -> list[Check]:
    """The narrowest first: the changed packages, then also those that depend on them.

    Turbo's own `--affected` compares with the main branch. It misses commits on it, and in a copy runs everything.
    """
    above = {up for path in changed for up in PurePosixPath(path).parents}
    inside = (up.relative_to(check.dir) for up in above if PurePosixPath(check.dir) in up.parents)
    packages = sorted(up for up in inside if os.path.isfile(os.path.join(root, check.dir, up, "package.json")))
    if not (packages and (option := _replaceable(check))):
        return [check.replace(run=check.affected)]
    before, after = check.affected[: option.end(1)], check.affected[option.end() :]
    filters = (
        [process.quote(form.format(up)) for up in packages] for form in ("--filter=./{}", "--filter=...{{./{}}}")
    )
    return [check.replace(run=before + " ".join(words) + after) for words in filters]


def without_absent(check: Check, cwd: str) -> str:
    """Turbo refuses a folder that is not there, as a new package is not in the old tree. Empty if none is left.

    Only a line that `quicker` has made is shortened.
    """
    line, option = check.run, _replaceable(check)
    if not (option and line.startswith(check.affected[: option.end(1)])):
        return line
    short = _BY_FOLDER.sub(lambda word: word[0] if os.path.isdir(os.path.join(cwd, word[2])) else "", line)
    return short if short == line or "--filter" in short else ""


def _replaceable(check: Check) -> re.Match[str] | None:
    """Turbo's `--affected`, unless the line has filters of its own, or runs in another folder."""
    return None if re.search(r" (-F|--filter|--cwd)|\bcd ", check.affected) else _BY_BRANCH.search(check.affected)
