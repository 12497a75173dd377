"""An interpreter whose program comes from the network: by a pipe, in a word, or in a file that was just fetched."""

from __future__ import annotations

from nosayso.guard.arguments import Arguments, name_of
from nosayso.guard.effect import Effect
from nosayso.guard.line import spec_of
from nosayso.guard.tables import table
from nosayso.kernel.shell.command import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Command


def download_run(line: Line, command: Command) -> Iterator[Effect]:
    sources = _sources_of_program(line, command)
    for source in sources:
        if name_of(source.program) in table()["downloaders"].split():
            address = next((word for word in source.argv if "://" in word), "the network")
            yield Effect("download", what=address.partition("?")[0])
            return
        if len(sources) < 200:
            echoed = source.argv if source.program in ("echo", "printf", "cat") else ()
            sources += [*source.piped_from, *(origin for word in echoed for origin in word.sources)]


def _sources_of_program(line: Line, command: Command) -> list[Command]:
    words = command.argv[1:]
    if command.program.endswith("sh") and words[:1] == ("-n",):  # It only checks the syntax.
        return []
    options = ["-c"] if command.program.endswith("sh") else table()["inline_options"].split()
    if (inline := next((n for n, word in enumerate(words) if word in options), None)) is not None:
        return [
            source for word in words[inline + 1 : inline + 2] if word.startswith(UNKNOWN) for source in word.sources
        ]
    script = next((word for word in words if not word.startswith("-")), None)
    if script is None or script == "/dev/stdin" or "-s" in words or "-" in words:
        return list(command.input.sources)
    if script.startswith((UNKNOWN, "/dev/fd")):
        return list(script.sources)
    path = line.path(command, script)
    return [other for other in line.running("curl", "wget") if path in _saved(line, other)]


def _saved(line: Line, command: Command) -> list[str | None]:
    spec = spec_of(command)
    args = Arguments(command.argv[1:], spec["values"])
    names: list[str] = [*args.values(spec["outputs"]), *(r.target for r in command.redirects if r.writes)]
    if not names and (command.program == "wget" or args.has("-O --remote-name")):
        names = [address.rpartition("/")[2] for address in args.operands]
    return [path for name in names if (path := line.path(command, name))]
