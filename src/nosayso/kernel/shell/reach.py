"""How far the changes that a command makes can reach, by the `programs` pack."""

from __future__ import annotations

from nosayso.kernel.shell.command import UNKNOWN, Arg, Command
from nosayso.kernel.shell.wrappers import leading_options, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.lean import Json

NOTHING, FILES, ANYTHING = range(3)


def reads_only(command: Command) -> bool:
    """Whether the command certainly changes no file, and nothing outside."""
    return reach(command) == NOTHING


def stays_local(command: Command) -> bool:
    """Whether all that it may change is ordinary files or the local git repository."""
    return reach(command) <= FILES


def reach(command: Command) -> int:
    """bash opens a socket for a redirect from or to `/dev/tcp/host/port`."""
    written = [redirect.target for redirect in command.redirects if redirect.writes]
    opened = [redirect.target for redirect in command.redirects if redirect.operator == "<"]
    if any(path.startswith("/dev/") for path in written) or any(
        path[:8] in ("/dev/tcp", "/dev/udp") for path in opened
    ):
        return ANYTHING
    least = FILES if written else NOTHING
    if not command.argv:
        return least
    folder = command.argv[0][: command.argv[0].rfind(command.program)]
    steering = [value for name, value in command.env.items() if name in table()["steering"]]
    if not {"", "cat", "true"}.issuperset(steering) or (folder and folder not in table()["system_folders"]):
        return ANYTHING
    return max(least, program_reach(command.program, command.argv[1:]))


def program_reach(name: str, args: Sequence[Arg]) -> int:
    """A rule for `git stash list` comes before that for `git stash`."""
    if args in (("--version",), ("--help",)) and name in table()["answer_version"]:
        return NOTHING
    rule = table()["rules"].get(name, {})
    if "subcommands" in rule:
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
    return ANYTHING


def rule_reach(rule: Json, args: Sequence[Arg]) -> int:
    options, operands, after = all_options(args, rule.get("values", ()))
    might_be_option = any(arg.startswith(UNKNOWN) for arg in operands)
    operands += after
    names = {name for name, _ in options} | {arg for arg in args if arg.startswith("-")}
    names -= {name for name, value in options if f"{name} {value}" in rule.get("harmless", ())}

    def has(key: str) -> bool:
        wanted = rule.get(key, ())
        abbreviations = [name for name in names if name.startswith("--") and len(name) > 3]
        return not names.isdisjoint(wanted) or any(full.startswith(name) for full in wanted for name in abbreviations)

    scripts = [
        value for name, value in options if name in ("-e", "-E", "--expression") and name in rule.get("values", ())
    ]
    worst = script_reach(rule, "\n".join(scripts or operands[:1]))
    if has("runs") or ("script_file" in rule and not scripts) or worst == ANYTHING:
        return ANYTHING
    too_many = len(operands) > rule.get("operands", len(operands)) and not has("lists")
    if has("writes") or too_many or might_be_option or ("needs" in rule and not has("needs")):
        return ANYTHING if "outside" in rule else FILES
    return worst


def all_options(args: Sequence[Arg], valued: Sequence[str]) -> tuple[list[tuple[str, Arg]], list[Arg], Sequence[Arg]]:
    """The options, the operands among them, as GNU programs allow, and the operands after `--`."""
    options: list[tuple[str, Arg]] = []
    operands, remaining = [], iter(args)
    for arg in remaining:
        if arg == "--":
            break
        if arg == "-" or not arg.startswith("-"):
            operands.append(arg)
            continue
        *flags, (name, value) = leading_options([arg], valued)[0]
        options += [*flags, (name, next(remaining, value) if name in valued and not value else value)]
    return options, operands, list(remaining)


def script_reach(rule: Json, script: str) -> int:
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
            at = past(script, past(script, at, delimiter) if char in "sy" else at, delimiter)
            while script[at : at + 1] in ("i", "I"):
                at += 1
        elif char in "aicrRwW#:btT":
            at = past(script, at, "\n;" if char in ":btT" else "\n")
    return worst


def past(script: str, at: int, ends: str) -> int:
    while at < len(script) and script[at] not in ends:
        at += 2 if script[at] == "\\" else 1
    return at + 1
