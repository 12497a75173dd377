"""The project's own scripts: those of package.json, the tasks of make, just and mise, and shell scripts."""

from __future__ import annotations

import os

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import Effect, read_text
from nosayso.guard.tables import table
from nosayso.kernel.shell import Arg, wrappers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from nosayso.guard.effects import Reader
    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Command

LONGEST_SCRIPT = 200_000


def follow_script(reader: Reader, line: Line, command: Command, name: str) -> bool:
    """Reads what the command would run. False if it runs no script that can be found."""
    source, dialect = table()["tasks"].get(name), "posix"
    if source == "recipes":
        from nosayso.guard.recipes import recipes_of

        text, folder = recipes_of(line, command, name)
    elif source == "mise":
        from nosayso.guard.mise import tasks_of

        text, folder = tasks_of(line, command)
    elif source == "package":
        from nosayso.guard.packages import scripts_of

        text, folder = scripts_of(line, command, name)
    elif files := [word for word in command.argv[:8] if word.endswith(".ps1") and not reader.elsewhere]:
        path = line.path(command, files[0])
        text = _start_of(reader, command, line.content(path)) if path else ""
        folder, dialect = line.folder(command), "powershell"
        _if_fetched(reader, line, command, files[0])
    else:
        text, folder = _shell_script(reader, line, command, name), line.folder(command)
    if text:
        reader.follow(command, text, folder, dialect)
    return bool(text)


def in_subshells(texts: Iterable[str | None]) -> str:
    """One script of several, none of which passes its folder or its variables on."""
    return "\n".join(f"(\n{text}\n)" for text in texts if text)


def quoted(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"


def nearest(folder: str, names: tuple[str, ...]) -> str:
    """The first of these files in a folder or above it."""
    while True:
        for path in (os.path.join(folder, name) for name in names):
            if os.path.isfile(path):
                return path
        folder, name = os.path.split(folder)
        if not name:
            return ""


def _shell_script(reader: Reader, line: Line, command: Command, name: str) -> str:
    """The text of the script, with its name and its arguments filled in."""
    words = list(command.argv)
    by_shell = name in wrappers.table()["shells"] or name in ("source", ".")
    if by_shell:
        args = Arguments(words[1:], "-o")
        if args.has("-n"):
            return ""
        if args.has("-c") and "runner" in command.wrappers:  # Without a runner, the parser has followed it.
            return "".join(args.operands[:1])
        if not args.operands:
            return "" if command.stdin is not None else _start_of(reader, command, line.input(command) or "")
        words = words[words.index(args.operands[0]) :]
    else:
        _if_fetched(reader, line, command, words[0])
    path = line.path(command, words[0])
    if not path or reader.elsewhere or (not by_shell and not _is_shell(line, path)):
        return ""
    text = _start_of(reader, command, line.content(path))
    for spelled in ("${BASH_SOURCE[0]}", "${BASH_SOURCE}", "$BASH_SOURCE", "${0}", "$0"):
        text = text.replace(spelled, "${SCRIPT_FILE}")
    return (
        text and f"SCRIPT_FILE={quoted(path.replace(os.sep, '/'))}; set -- {' '.join(map(quoted, words[1:]))}\n{text}"
    )


def _start_of(reader: Reader, command: Command, script: str) -> str:
    if len(script) > LONGEST_SCRIPT:
        reader.add(command, [Effect("unread", what=f"a script of over {LONGEST_SCRIPT:,} characters")])
    return script[:LONGEST_SCRIPT]


def _if_fetched(reader: Reader, line: Line, command: Command, script: Arg) -> None:
    from nosayso.guard.downloads import download_run

    reader.add(command, download_run(line, command.replace(argv=(Arg("sh"), script))))


def _is_shell(line: Line, path: str) -> bool:
    first = (read_text(path, 200) or line.content(path)).partition("\n")[0]
    return path.endswith(".sh") or (first.startswith("#!") and any(word.endswith("sh") for word in first.split()))
