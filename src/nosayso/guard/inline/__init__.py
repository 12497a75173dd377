"""What a script given on a command line would do, as the POSIX commands of the same effect.

Python's own parser reads Python, and `loose` reads the other languages into the same tree. `follow` works out the
values in that tree, and `calls` carries out each call as the `inline` pack describes it. Nothing is executed.
"""

from __future__ import annotations

from nosayso.kernel import packs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from nosayso.kernel.lean import Json
    from nosayso.kernel.shell import Arg, Command

LONGEST = 100_000
QUIET = ("is", "each", "format", "join", "path", "glob", "walk", "print", "module")
"""The verbs of the pack that do nothing by themselves."""
DEFAULTS: Json = {"aliases": {}} | dict.fromkeys(("prints", "opaque", "existence", "consoles", "fields"), ())
LAUNCHERS = ("uv", "poetry", "pipenv", "pdm", "npx", "bundle")

_pack: Json = {}


def commands_in(command: Command, variables: Mapping[str, str] | None = None) -> list[Command]:
    """Empty unless the command is an interpreter with a script in its arguments or its input."""
    from nosayso.kernel.shell.command import Unreadable, program_name

    argv = command.argv
    for at, word in enumerate(argv[: 12 if command.program in LAUNCHERS else 1]):
        if language := _language(program_name(word).lower().rstrip("0123456789.")):
            code, arguments = _script(command, argv[at + 1 :], language)
            if len(code) > LONGEST:
                raise Unreadable(f"code of over {LONGEST:,} characters")
            if not any(map(code.__contains__, language["hints"])):
                return []
            from nosayso.guard.inline.follow import follow

            return follow(code, arguments, language, command, variables or {})
    return []


def _script(command: Command, args: Sequence[Arg], language: Json) -> tuple[str, Sequence[Arg]]:
    """The script, and the arguments that it gets."""
    pieces, at = [], 2 * (" ".join(args[:2]).rpartition("/")[2] in language["consoles"])
    while at < len(args) and args[at] != "-" and (args[at].startswith("-") or args[at] in language["code"]):
        option, _, attached = args[at].partition("=")
        option = option if option in language["code"] + language["values"] or option[1:2] == "-" else "-" + option[-1]
        if option in language["opaque"]:
            return "", ()
        follows = not attached and option in language["code"] + language["values"]
        if option in language["code"]:
            text = "".join(args[at + 1 : at + 2]) if follows else attached
            pieces.append(f"console.log({text.rstrip('; ')})" if option in language["prints"] else text)
        at += 1 + follows
    if pieces:
        return "\n".join(pieces), args[at:]
    if language["fields"] and args[at:]:
        return args[at], args[at + 1 :]
    if args[at : at + 1] not in ((), ("-",)):
        return "", ()
    echoes = [" ".join(source.argv[1:]) if source.program == "echo" else source.stdin for source in command.piped_from]
    return command.stdin or "".join(filter(None, echoes)), args[at + 1 :]


def _language(program: str) -> Json | None:
    if not _pack:
        _pack.update(packs.cached("inline", [packs.path("inline")], _indexed))
    return next((language for language in _pack.values() if program in language["programs"]), None)


def _indexed() -> Json:
    """Each language with an entry for each name. A script can do nothing unless it holds one of the hints."""
    pack = packs.parse(packs.path("inline"))
    shared = pack.pop("all")
    for name, language in pack.items():
        calls = {one: entry for names, entry in (shared | language["calls"]).items() for one in names.split()}
        acting = (one for one, entry in calls.items() if entry[-1].split()[0] not in QUIET)
        hints = {one.rpartition(".")[2] for one in acting} | {"env", "ENV", "`", "qx", "%x"}
        pack[name] = DEFAULTS | language | {"name": name, "calls": calls, "hints": sorted(hints)}
    return pack
