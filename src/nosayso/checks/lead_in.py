"""A test command without the linters and type checkers that it runs first, as in `tsc --noEmit && vitest`."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from itertools import pairwise

from nosayso.checks.runners import entry, identify, manifest, script_words, scripts
from nosayso.checks.steps import Step, configured_steps, parsed
from nosayso.kernel import process, state

_PART = r"""(?:"[^"]*"|'[^']*'|[^"'&|;()`#\n])+"""
COMPILERS = ("tsc", "vue-tsc", "tsgo")
LONGEST = 1 << 20
"""Bytes read of a test or a config."""


def without_lead_in(line: str, cwd: str, tests: Sequence[str]) -> str:
    """A step that may build what these test files need stays. So does all of a line that is more than `&&` joins."""
    *first, last = _chain(line, cwd, frozenset())
    reads_source = any(entry(step.call.runner).get("typescript") for step in configured_steps(last, cwd))

    def is_idle(step: Step) -> bool:
        if step.call.program not in COMPILERS:
            return "kind" in entry(step.call.runner)
        return _writes_no_code(step) or (reads_source and _builds_apart(step, tests))

    needed = [part for part in first if not ((steps := configured_steps(part, cwd)) and all(map(is_idle, steps)))]
    return " && ".join([*needed, last]) if len(needed) < len(first) else line


def _chain(line: str, cwd: str, inside: frozenset[str]) -> list[str]:
    """The commands of a line, with a package script that is a chain itself spelled out."""
    if not re.fullmatch(rf"{_PART}(?:&&{_PART})*", line):
        return [line]
    parts = [part.strip() for part in re.findall(_PART, line)]
    if any(command.cwd != "" for command in parsed(line)):  # Its scripts are another folder's.
        return [line]
    return [each for part in parts for each in _spelled_out(part, cwd, inside)]


def _spelled_out(part: str, cwd: str, inside: frozenset[str]) -> list[str]:
    commands, known = parsed(part), scripts(cwd)
    if len(commands) != 1 or not commands[0].argv or commands[0].env or commands[0].redirects:
        return [part]
    call = identify(commands[0].argv)
    name, *rest = (call.runner == "script" and script_words(call)) or [""]
    before = [f"{call.program} run pre{name}"] if f"pre{name}" in known else []
    if (
        name not in known
        or name in inside
        or "npm_" in known[name]
        or len(before) + len(configured_steps(part, cwd)) < 2
    ):
        return [part]
    script = " ".join([known[name], *map(process.quote, rest)])
    return [*before, *_chain(script, cwd, inside | {name})]


def _writes_no_code(tsc: Step) -> bool:
    return any(
        f"--{name}" in tsc.call.args or _setting(tsc, name) == "true" for name in ("noEmit", "emitDeclarationOnly")
    )


def _builds_apart(tsc: Step, tests: Sequence[str]) -> bool:
    """Whether its output has a folder of its own, which no test names or reaches by the package's name."""
    folder, package = os.path.basename(_setting(tsc, "outDir").rstrip("/.")), manifest(tsc.folder).get("name")
    ways_in = re.compile(rf"""\b{re.escape(folder)}\b|["']{re.escape(str(package))}["'/]""".encode())
    return bool(folder) and not any(ways_in.search(state.peek(test, LONGEST)) for test in tests)


def _setting(tsc: Step, name: str) -> str:
    named = next((value for option, value in pairwise(tsc.call.args) if option in ("-p", "--project")), ".")
    config = os.path.join(tsc.folder, named)
    text = state.peek(config, LONGEST) or state.peek(f"{config}/tsconfig.json", LONGEST)
    found = re.search(rf'(?m)^(?!\s*/[/*]).*?"{name}"\s*:\s*"?([^\s",}}]+)', text.decode(errors="replace"))
    return found[1] if found else ""
