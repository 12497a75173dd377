"""Programs that run another: `npx` and `uv run` here, `docker exec` in a container, `ssh` on a host."""

from __future__ import annotations

import os

from nosayso.guard.arguments import ends, is_known, name_of, next_operands
from nosayso.guard.effect import CHANGES, Effect, within
from nosayso.guard.tables import table, words
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.shell import Arg, wrappers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.guard.effects import Reader
    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Command

BEYOND_FILES = ("destroy", "publish", "download", "unread")
"""The kinds that count wherever a command runs."""
UNKNOWN_FOLDER = "/remote"


class Elsewhere(Record):
    """A container or a host, whose files are not this machine's."""

    kind: str
    mounts: tuple[tuple[str, str], ...] = ()
    """Its folders that are folders of this machine."""

    def seen_from_here(self, effect: Effect) -> Effect | None:
        from nosayso.guard.places import is_output

        if effect.kind in BEYOND_FILES:
            return effect
        split = [os.path.splitdrive(path.replace(os.sep, "/")) for path in effect.paths]
        paths = [rest for _, rest in split]  # As they are there.
        lettered = [f"/{drive[0].lower()}{rest}" for drive, rest in split if drive]  # Windows read /w/src as W:/src.
        pairs = [(path, *mount) for path in paths + lettered for mount in self.mounts if effect.kind in CHANGES]
        if ours := [here + path[len(there) :] for path, here, there in pairs if within(path, there)]:
            return effect.replace(paths=tuple(map(os.path.normpath, ours)))
        paths = paths if effect.kind == "delete" and effect.deep else []
        lost = [path for path in paths if not path.startswith("/tmp/") and not is_output(os.path.basename(path))]
        if self.kind == "container":
            lost = [path for path in lost if any(within(path, folder) for folder in words("places", "volumes"))]
        what = f"{lost[0].removeprefix(f'{UNKNOWN_FOLDER}/')} in the {self.kind}" if lost else ""
        return Effect("destroy", what=what) if lost else None


def follow_runner(reader: Reader, line: Line, command: Command, name: str) -> None:
    args = command.argv[1:]
    for verbs, runner in table()["runners"][name]:
        if "finds" in runner and len(command.wrappers) < 20:
            from nosayso.guard.fd import as_find

            for argv in wrappers.run_by_find(as_find(command)):
                reader.run(line, wrappers.peeled(command.replace(argv=argv, wrappers=(*command.wrappers, "runner"))))
            return
        for end in ends(args, verbs.split())[:1]:
            outer = reader.elsewhere
            if "where" in runner and not outer:
                reader.elsewhere = Elsewhere(runner["where"], _mounts(line, command))
            _run(reader, line, command, args[end:], runner)
            reader.elsewhere = outer
            return


def _run(reader: Reader, line: Line, command: Command, args: Sequence[Arg], runner: Json) -> None:
    """The first operand that is a known program is the one that it runs. One with blanks in it is a command line."""
    places = next_operands(args, 0)
    if places and "after_name" in runner:
        places = [*places[1:], *next_operands(args, places[-1] + 1), places[0]]
    if "--" in args[:-1] and not any(is_known(args[at]) for at in places if at < args.index(Arg("--"))):
        places = [args.index(Arg("--")) + 1]
    folder = UNKNOWN_FOLDER if reader.elsewhere else line.folder(command)
    if "lines" in runner:
        options = runner["lines"].split()
        for at in (at for at in range(min(len(args), 20)) if " " in args[at]):
            if not options or args[at - 1] in options:
                reader.follow(command, args[at], folder)
    for at in places:
        if is_known(args[at]) and len(command.wrappers) < 20:
            if "scripts" in runner and args[at - 1] != "-m" and name_of(args[at]) not in table()["patterns"]:
                return
            argv = (*args[at:], command.input) if "appends" in runner else tuple(args[at:])
            cwd = UNKNOWN_FOLDER if runner.get("where") == "host" else command.cwd
            inner = command.replace(argv=argv, cwd=cwd, wrappers=(*command.wrappers, "runner"))
            reader.run(line, wrappers.peeled(inner))
            return


def _mounts(line: Line, command: Command) -> tuple[tuple[str, str], ...]:
    args = command.argv
    volumes = [os.path.splitdrive(args[at]) for at in range(1, len(args)) if args[at - 1] in ("-v", "--volume")]
    fields = [(drive, *rest.split(":")) for drive, rest in volumes if ":" in rest and rest[0] in "/.\\"]
    pairs = [(line.path(command, drive + here), there) for drive, here, there, *how in fields if how != ["ro"]]
    return tuple((here, there) for here, there in pairs if here)
