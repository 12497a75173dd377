"""A goal's measure: the number that it prints, and the files that it is made of."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from pathlib import Path

from nosayso.flow.evidence import DIALECT
from nosayso.kernel import packs, shell
from nosayso.kernel.errors import Problem
from nosayso.loop.journal import Goal

_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d+)?")


def number_in(output: str) -> float | None:
    """The last one on the last line. An earlier line's would hide that the last says `nan` or `error`."""
    numbers = _NUMBER.findall(output.strip().rpartition("\n")[2][-1000:])
    value = float(numbers[-1].replace(",", "")) if numbers else math.nan
    return value if math.isfinite(value) else None


def protected(goal: Goal, root: str) -> list[str]:
    """A script that is both the work and its measure is open only if --edit names that very file."""
    opened = {pattern.removeprefix("./").strip("/") for pattern in goal.edit}
    found = (pattern for pattern in _instruments(goal.measure, root) if pattern.strip("/") not in opened)
    return list(dict.fromkeys([*found, *goal.protect]))


def _instruments(measure: str, root: str) -> Iterator[str]:
    """The files that do the measuring, as patterns. A file that a command only reads is what is measured."""
    table = packs.load("measures")
    try:
        commands = shell.commands(measure, None, DIALECT)
    except shell.Unreadable as problem:
        raise Problem(f"--measure is not a command line: {str(problem).rstrip('.')}. Mend its quotes.") from None
    for command in commands:
        folder = os.path.join(root, command.cwd or "")
        words, scripts = _what_runs(command.argv, folder)
        program = _program(words[0])
        yield from (one for names, read in table["read"].items() if program in names.split() for one in read)
        for name in (*scripts, *words):
            path = Path(os.path.normpath(os.path.join(folder, name)))
            parts = path.relative_to(root).parts if path.is_relative_to(root) and os.path.exists(path) else ()
            depth = next((at for at, part in enumerate(parts, 1) if part.lower() in table["folders"]), 0)
            if depth or (parts and name in scripts and path.is_file()):
                yield "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", "/".join(parts[: depth or None]))


def _what_runs(argv: Sequence[str], folder: str) -> tuple[list[str], list[str]]:
    """The command without its launchers, and the names that its script may have."""
    table = packs.load("measures")
    # `hyperfine "python a.py"` has a command in one argument, and `C:\Program Files` a space in one path.
    words = [word for one in argv for word in ([one] if os.path.exists(os.path.join(folder, one)) else one.split())]
    words = list(dropwhile(lambda word: _program(word) in table["launchers"] or word.startswith("-"), words)) or [""]
    if "-m" in words[1:-1] and _program(words[0]).startswith("py"):
        module, *rest = words[words.index("-m") + 1 :]
        path = module.replace(".", "/")
        return [module, *rest], [f"{path}.py", f"{path}/__main__.py"]
    is_runner = _program(words[0]) in table["runners"]
    operands = [word for word in words[1:] if word != "run" and not word.startswith("-")]
    return words, [words[0], *(operands[:1] if is_runner else ())]


def _program(word: str) -> str:
    """Without its folder, its letter case, its version and the ending that Windows gives it."""
    return re.sub(r"^.*[/\\]|[\d.]*(?:\.(?:exe|cmd|bat))?$", "", word.lower())
