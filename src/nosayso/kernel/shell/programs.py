"""What the `programs` pack says of a command: what it wraps, and how far its changes reach."""

from __future__ import annotations

from nosayso.kernel import packs
from nosayso.kernel.shell.command import UNKNOWN, Arg, Command, derived, program_name, unknown
from nosayso.kernel.shell.scope import moved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.lean import Json

NOTHING, FILES, ANYTHING = range(3)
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


def unwrapped(command: Command) -> Command:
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
            inputs = [redirect.target for redirect in command.redirects if redirect.fd == 0]
            added = derived(unknown("input"), unknown("input", command.piped_from), *inputs)
            argv = filled(argv, marks[0], added) if marks else (*argv, added)
        command = command.replace(argv=argv, cwd=cwd, env=env, wrappers=(*command.wrappers, command.program))
    return command


def filled(argv: Sequence[Arg], mark: str, value: Arg) -> tuple[Arg, ...]:
    return tuple(derived(arg.replace(mark, value, 100), arg, value) if mark in arg else arg for arg in argv)


def hides_status(command: Command) -> bool:
    return any("hides_status" in table()["wrappers"][name] for name in command.wrappers)


def executed(command: Command) -> list[tuple[Arg, ...]]:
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


def shell_arguments(args: Sequence[Arg]) -> tuple[list[Arg], Arg | None, Sequence[Arg] | None]:
    """A shell's options as `set` takes them, the text after `-c`, and `$@`, which is None if it runs a file or nothing."""
    options, letters, at = [], "", 0
    while at < len(args) and args[at].startswith(("-", "+")):
        arg, at = args[at], at + 1
        if arg in ("-", "--"):
            break
        valued = arg in ("--rcfile", "--init-file") or (arg[1:2] != "-" and arg[-1] in "oO")
        if arg[1:2] != "-" and "O" not in arg:
            options += args[at - 1 : at + valued]
            letters += arg
        at += valued
    rest = args[at:]
    if "n" in letters or (rest and "c" not in letters and "s" not in letters):
        return options, None, None
    return (options, rest[0], rest[2:]) if "c" in letters and rest else (options, None, rest)


def reads_only(command: Command) -> bool:
    """Whether the command certainly changes no file, and nothing outside."""
    return reach(command) == NOTHING


def stays_local(command: Command) -> bool:
    """Whether all that it may change is ordinary files or the local git repository."""
    return reach(command) <= FILES


def reach(command: Command) -> int:
    for redirect in command.redirects:
        if redirect.target.startswith(("/dev/tcp/", "/dev/udp/") if redirect.operator == "<" else "/dev/"):
            if redirect.writes or redirect.operator == "<":
                return ANYTHING
    least = FILES if any(redirect.writes for redirect in command.redirects) else NOTHING
    if not command.argv:
        return least
    path = command.argv[0]
    folder = path[: path.rfind(program_name(path))]
    steered = any(name in table()["steering"] and value not in ("", "cat", "true") for name, value in command.env.items())
    if steered or (folder and folder not in table()["system_folders"]):
        return ANYTHING
    return max(least, program_reach(command.program, command.argv[1:]))


def program_reach(name: str, args: Sequence[Arg]) -> int:
    """A rule for `git stash list` comes before that for `git stash`."""
    rule = table()["rules"].get(name, {})
    if "values" in rule and "subcommands" in rule:
        options, args = leading_options(args, rule["values"])
        harmless = tuple(rule.get("harmless", ()))
        if any(option in rule.get("runs", ()) and not value.startswith(harmless) for option, value in options):
            return ANYTHING
    for length in (2, 1, 0):
        key = " ".join((name, *args[:length]))
        if key in table()["rules"] and "subcommands" not in table()["rules"][key]:
            return rule_reach(table()["rules"][key], args[length:])
        if key in table()["readers"]:
            return NOTHING
        if key in table()["local"]:
            return FILES
    return NOTHING if args in (("--version",), ("--help",)) and name in table()["answer_version"] else ANYTHING


def rule_reach(rule: Json, args: Sequence[Arg]) -> int:
    options, operands = all_options(args, rule.get("values", ()))
    names = {name for name, _ in options} | {arg for arg in args if arg.startswith("-")}

    def has(key: str) -> bool:
        wanted = rule.get(key, ())
        abbreviations = [name for name in names if name.startswith("--") and len(name) > 3]
        return not names.isdisjoint(wanted) or any(full.startswith(name) for full in wanted for name in abbreviations)

    scripts = [value for name, value in options if name in ("-e", "--expression")] or operands[:1]
    worst = max((script_reach(rule, script) for script in scripts), default=NOTHING)
    if has("runs") or worst == ANYTHING:
        return ANYTHING
    ended = args.index(Arg("--")) if "--" in args else len(args)
    might_be_option = any(arg.startswith(UNKNOWN) for arg in operands if arg in args[:ended][:200]) or ended > 200
    too_many = len(operands) > rule.get("operands", len(operands)) and not has("lists")
    if has("writes") or too_many or might_be_option or ("needs" in rule and not has("needs")):
        return ANYTHING if "outside" in rule else FILES
    return worst


def all_options(args: Sequence[Arg], valued: Sequence[str]) -> tuple[list[tuple[str, Arg]], list[Arg]]:
    """Options may follow operands, as GNU programs allow."""
    options, operands, start = [], [], 0
    while start < len(args):
        if args[start] == "--":
            return options, [*operands, *args[start + 1 :]]
        found, rest = leading_options(args[start : start + 2], valued) if args[start] != "-" else ([], args[:0])
        found, _ = leading_options(args[start : start + 1], valued) if args[start] != "-" else ([], rest)
        if not found:
            operands.append(args[start])
        elif found[-1][0] in valued and not found[-1][1] and start + 1 < len(args):
            start += 1
            found[-1] = (found[-1][0], args[start])
        options += found
        start += 1
    return options, operands


def script_reach(rule: Json, script: Arg) -> int:
    language = rule.get("script")
    if language is None:
        return NOTHING
    if len(script) > 10_000 or script.startswith(UNKNOWN):
        return ANYTHING
    if language == "sed":
        return sed_reach(script)
    if any(word in script for word in rule["script_runs"]):
        return ANYTHING
    for statement in script.split("print")[1:] if language == "awk" else ():
        bare = "".join(statement.replace('\\"', "").split('"')[::2]).partition("}")[0].partition(";")[0]
        if "|" in bare or ">" in bare:
            return ANYTHING
    return NOTHING


def sed_reach(script: str) -> int:
    """`w` writes a file and `e` runs a command, both as commands and as flags of `s`."""
    at, worst = 0, NOTHING
    while at < len(script):
        char, at = script[at], at + 1
        if char == "e":
            return ANYTHING
        if char in "wW":
            worst = FILES
        if char in "sy\\/":
            delimiter, at = (char, at) if char == "/" else (script[at : at + 1], at + 1)
            for _ in range(2 if char in "sy" else 1):
                while at < len(script) and script[at] != delimiter:
                    at += 2 if script[at] == "\\" else 1
                at += 1
            while script[at : at + 1] in ("i", "I"):
                at += 1
        elif char in "aicrRwW#:btT":
            ends = "\n;" if char in ":btT" else "\n"
            while at < len(script) and script[at] not in ends:
                at += 2 if script[at] == "\\" else 1
    return worst
