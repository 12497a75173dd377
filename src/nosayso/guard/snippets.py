"""The effects of code in another language: on the command line, in the input, or in a throwaway file.

A file that git tracks is the project's own program. It has many branches, and which of them run cannot be told.
"""

from __future__ import annotations

import os
import time

from nosayso.guard.effect import Effect
from nosayso.guard.line import Line
from nosayso.kernel.shell import Arg, Redirect, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.guard.effects import Reader
    from nosayso.kernel.shell import Command

SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".pl", ".rb", ".php")
CONSOLE = ("-c", "--command", "--execute")
"""How code is given to the console of a framework, as in `python manage.py shell -c`."""
FRESH_SECONDS = 3600


def follow_code(reader: Reader, line: Line, command: Command) -> None:
    """What a script writes is not known, so its own text stands for that. A file that it reads, it edits."""
    given = _with_file_as_input(reader, line, command)
    has_option = any(word[:1] == "-" for word in given.argv[1:3]) or "".join(given.argv[3:4]).startswith(CONSOLE)
    if not (given.stdin or given.piped_from or has_option or given.program.endswith("awk")):
        return
    from nosayso.guard.inline import commands_in

    try:
        commands, start = commands_in(given, reader.variables(line.start)), len(reader.effects)
    except Unreadable as error:
        reader.add(command, [Effect("unread", what=str(error))])
        return
    if not commands or not reader.enter(command):
        return
    inner = Line(commands, line.start, reader.effects, line.text)
    for one in commands:
        reader.command(inner, one)
    reader.trail.pop()
    code = "\n".join([*given.argv[1:], given.stdin or ""])
    read = {path for one in commands if one.program == "cat" for path in inner.paths(one, one.argv[1:])}
    for at, effect in enumerate(reader.effects[start:], start):
        if effect.kind in ("write", "overwrite"):
            kind = "write" if read.issuperset(effect.paths) else effect.kind
            reader.effects[at] = effect.replace(kind=kind, text=effect.text or code)


def _with_file_as_input(reader: Reader, line: Line, command: Command) -> Command:
    """`python x.py a` as `python - a < x.py`, if the file has just been written."""
    at = next((at for at, word in enumerate(command.argv[:4]) if word.endswith(SUFFIXES) and " " not in word), 0)
    path = line.path(command, command.argv[at]) if at and not reader.elsewhere else None
    if not path or not (any(path in e.paths for e in line.earlier if e.kind == "overwrite") or _is_new(path)):
        return command
    argv = (command.argv[0], Arg("-"), *command.argv[at + 1 :])
    return command.replace(argv=argv, redirects=(*command.redirects, Redirect("<<", 0, Arg(line.content(path)))))


def _is_new(path: str) -> bool:
    if not os.path.isfile(path) or time.time() - os.path.getmtime(path) > FRESH_SECONDS or "node_modules" in path:
        return False
    from nosayso.kernel.git import Git
    from nosayso.kernel.project import find

    project = find(os.path.dirname(path))
    return not (project.top and Git(project).text("ls-files", "--", f":(literal){os.path.realpath(path)}"))
