"""The programs that a command line runs, with package scripts spelled out. Hot path."""

from __future__ import annotations

import os
import sys

from nosayso.checks.runners import Call, entry, identify, script_words, scripts, table
from nosayso.kernel.lean import Record
from nosayso.kernel.shell import Command, Unreadable, commands, reads_only

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class Step(Record):
    call: Call
    folder: str
    """Absolute, or empty if only running the line would tell."""
    command: Command
    """The command of the line that it is, or is part of the script of."""
    env: dict[str, str]
    decides: bool
    """Whether a zero status of the line means that it succeeded."""
    lead: tuple[str, ...] | None = None
    """The words that would carry an argument put after the line to it. None if it would not get there."""


class Run(Record):
    """The steps of a line that make up one check."""

    kind: str
    check: str
    whole: bool
    steps: list[Step]


def parsed(line: str, dialect: str = "") -> list[Command]:
    try:
        return commands(line, None, dialect)
    except Unreadable:
        return []


def configured_steps(line: str, cwd: str) -> list[Step]:
    """A line for the system's shell. To cmd.exe a backslash is part of a path."""
    line = line.replace("\\", "/") if sys.platform == "win32" else line
    return list(_steps(line, cwd, (), frozenset()))


def steps_of(command: Command, cwd: str) -> list[Step]:
    return list(_expanded(command, cwd, (), frozenset()))


def _steps(line: str, cwd: str, passed: tuple[str, ...], inside: frozenset[str]) -> Iterator[Step]:
    found = parsed(line)
    for command in found:
        is_open = command is found[-1] and _ends(line, command)
        for step in _expanded(command, cwd, passed if is_open else (), inside):
            yield step if is_open else step.replace(lead=None)


def _ends(line: str, command: Command) -> bool:
    """Whether a word put after the line would be one more argument of its last command."""
    quoted = not {"sh", "bash", "zsh", "dash", "eval"}.isdisjoint(command.wrappers)
    return bool(command.argv) and not (quoted or command.redirects or "#" in line or line.rstrip()[-1] in ");}&")


def _expanded(command: Command, cwd: str, passed: tuple[str, ...], inside: frozenset[str]) -> Iterator[Step]:
    if not command.argv or reads_only(command.replace(redirects=())):
        return
    folder = os.path.realpath(os.path.join(cwd, command.cwd)) if cwd and command.cwd is not None else ""
    call = identify([*command.argv, *passed])
    words = script_words(call) if call.runner == "script" else []
    script = scripts(folder).get(words[0]) if folder and words and words[0] not in inside else None
    inner = list(_steps(script, folder, tuple(words[1:]), inside | {words[0]})) if script else []
    if not inner:
        direct = identify(words) if words and call.program != "npm" and not script else call
        yield Step(direct if entry(direct.runner) else call, folder, command, dict(command.env), command.decides, ())
    for step in inner:
        passing = () if "--" in call.args else tuple(table()["managers"][call.program].split())
        yield step.replace(
            command=command,
            env=command.env | step.env,
            decides=command.decides and step.decides,
            lead=None if step.lead is None else (*passing, *step.lead),
        )
