"""Programs that run other commands: `sudo`, `env`, `xargs` and their like, `find` and the shells."""

from __future__ import annotations

from nosayso.kernel import packs
from nosayso.kernel.shell.command import Arg, Command, derived, unknown
from nosayso.kernel.shell.scope import moved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.lean import Json

_table: Json = {}


def table() -> Json:
    if not _table:
        _table.update(packs.load("programs"))
    return _table


def leading_options(args: Sequence[Arg], valued: Sequence[str]) -> tuple[list[tuple[str, Arg]], Sequence[Arg]]:
    """The options before the first operand, each with its value, as `getopt` reads them, and the rest."""
    options, at = [], 0
    while at < len(args) and args[at].startswith("-"):
        arg, at = args[at], at + 1
        if arg == "--":
            break
        name, _, attached = arg.partition("=")
        if not arg.startswith("--"):
            end = next((n for n, letter in enumerate(arg[1:64], 1) if f"-{letter}" in valued), len(arg[:64]) - 1)
            options += [(f"-{letter}", Arg()) for letter in arg[1:end]]
            name, attached = f"-{arg[end]}", arg[end + 1 :]
        follows = name in valued and not attached and at < len(args)
        options.append((name, args[at] if follows else derived(attached, arg)))
        at += follows
    return options, args[at:]


def peeled(command: Command) -> Command:
    """The command that is left when `sudo`, `env`, `xargs` and their like are peeled off."""
    while (wrapper := table()["wrappers"].get(command.program)) is not None and len(command.wrappers) < 20:
        pairs, rest = leading_options(command.argv[1:], wrapper.get("values", ()))
        options, rest = dict(pairs), rest[wrapper.get("operands", 0) :]
        removed = [value for name, value in pairs if name in wrapper.get("unset", ())]
        env = {name: value for name, value in command.env.items() if name not in removed}
        count = next((n for n, arg in enumerate(rest) if "=" not in arg), len(rest)) if "assigns" in wrapper else 0
        env |= {arg.partition("=")[0]: derived(arg.partition("=")[2], arg) for arg in rest[:count]}
        if count == len(rest) or any(name in options for name in wrapper.get("opaque", ())):
            break
        cwd, argv = command.cwd, tuple(rest[count:])
        for name in options.keys() & wrapper.get("folder", ()):
            cwd = moved(cwd, options[name])
        if "replace" in wrapper:
            marks = [options[name] or "{}" for name in wrapper["replace"] if name in options]
            argv = filled(argv, marks[0], command.input) if marks else (*argv, command.input)
        command = command.replace(argv=argv, cwd=cwd, env=env, wrappers=(*command.wrappers, command.program))
    return command


def filled(argv: Sequence[Arg], mark: str, value: Arg) -> tuple[Arg, ...]:
    return tuple(derived(arg.replace(mark, value, 100), arg, value) if mark in arg else arg for arg in argv)


def hides_status(command: Command) -> bool:
    return any("hides_status" in table()["wrappers"][name] for name in command.wrappers)


def run_by_find(command: Command) -> list[tuple[Arg, ...]]:
    """The commands that `find` runs on what it finds."""
    found: list[tuple[Arg, ...]] = []
    start = 0
    for index, arg in enumerate(command.argv if command.program == "find" else ()):
        if not start and arg in ("-exec", "-execdir", "-ok", "-okdir"):
            start = index + 1
        elif 0 < start < index and (arg == ";" or (arg == "+" and command.argv[index - 1] == "{}")):
            found.append(filled(command.argv[start:index], "{}", unknown("found", (command,))))
            start = 0
    return found


def shell_arguments(args: Sequence[Arg]) -> tuple[list[Arg] | None, Arg | None]:
    """A shell's options and `$@` as `set` takes them, or None if it runs a file or nothing; and the text after `-c`."""
    options: list[Arg] = []
    letters, at = set[str](), 0
    while at < len(args) and args[at].startswith(("-", "+")):
        arg, at = args[at], at + 1
        if arg in ("-", "--"):
            break
        valued = arg in ("--rcfile", "--init-file") or (arg[1:2] != "-" and arg[-1] in "oO")
        if arg[1:2] != "-" and "O" not in arg:
            options += args[at - 1 : at + valued]
            letters.update(arg)
        at += valued
    rest = args[at:]
    if "n" in letters or (rest and letters.isdisjoint("cs")):
        return None, None
    text, rest = (rest[0], rest[2:]) if rest and "c" in letters else (None, rest)
    return [*options, Arg("--"), *rest], text
