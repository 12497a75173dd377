"""A test command without the linters and type checkers that it runs first, as in `tsc --noEmit && vitest`."""

from __future__ import annotations

import os
import re

from nosayso.checks.runners import entry, identify, script_words, scripts
from nosayso.checks.steps import Step, configured_steps, parsed
from nosayso.kernel import process, state

_PART = r"""(?:"[^"]*"|'[^']*'|[^"'&|;()`#\n])+"""
_WRITES_NO_CODE = re.compile(rb'(?m)^(?!\s*/[/*]).*?"(?:noEmit|emitDeclarationOnly)"\s*:\s*true')


def without_lead_in(line: str, cwd: str) -> str:
    """A step that may build what the tests need stays. So does all of a line that is more than a chain of `&&`."""
    *first, last = _chain(line, cwd, frozenset())
    needed = [part for part in first if not _is_idle(part, cwd)]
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
    if name not in known or name in inside or "npm_" in known[name] or len(configured_steps(part, cwd)) < 2:
        return [part]
    script = " ".join([known[name], *map(process.quote, rest)])
    before = [f"{call.program} run pre{name}"] if f"pre{name}" in known else []
    return [*before, *_chain(script, cwd, inside | {name})]


def _is_idle(part: str, cwd: str) -> bool:
    steps = configured_steps(part, cwd)
    return bool(steps) and all(map(_only_judges, steps))


def _only_judges(step: Step) -> bool:
    """tsc is a compiler too, unless it is told to write no code."""
    args = step.call.args
    if step.call.program not in ("tsc", "vue-tsc", "tsgo") or "--noEmit" in args or "--emitDeclarationOnly" in args:
        return "kind" in entry(step.call.runner)
    named = next((args[at + 1] for at, arg in enumerate(args[:-1]) if arg in ("-p", "--project")), ".")
    config = os.path.join(step.folder, named)
    return bool(_WRITES_NO_CODE.search(state.peek(config, 1 << 16) or state.peek(f"{config}/tsconfig.json", 1 << 16)))
