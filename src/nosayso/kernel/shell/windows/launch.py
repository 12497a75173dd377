"""Starting a line of PowerShell or cmd, by itself or from the arguments of `pwsh`, `powershell` or `cmd`."""

from __future__ import annotations

from nosayso.kernel.shell.command import Arg, derived, glued

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.shell.command import Command
    from nosayso.kernel.shell.scope import Scope
    from nosayso.kernel.shell.syntax import Script
    from nosayso.kernel.shell.words import Budget

VALUED = ("-executionpolicy", "-windowstyle", "-workingdirectory", "-inputformat", "-outputformat", "-version")


def parsed(text: str, dialect: str, scope: Scope, budget: Budget) -> Script:
    """Also makes the scope a Windows one: its variables have no letter case, and those for folders are set."""
    given = {name.upper(): value.replace("\\", "/") for name, value in scope.given.items()}
    if "USERPROFILE" in given:
        given.setdefault("HOME", given["USERPROFILE"])
    scope.given = given
    temporary = given.get("TEMP") or given.get("TMP") or given.get("TMPDIR") or "/tmp"
    scope.given = {"USERPROFILE": "".join(scope.get("HOME") or ()), "TEMP": temporary, "TMP": temporary} | given
    if dialect == "cmd":
        from nosayso.kernel.shell.windows.cmd import Cmd

        return Cmd(text, budget).script()
    from nosayso.kernel.shell.windows.powershell import PowerShell

    return PowerShell(text, budget).script()


def shell_arguments(command: Command, dialect: str) -> tuple[list[Arg] | None, Arg | None]:
    """As `wrappers.shell_arguments` answers for a POSIX shell."""
    text = _text_given(command, dialect)
    return None if text is None else [], text or None


def _text_given(command: Command, dialect: str) -> Arg | None:
    """Empty if the shell reads its input, and None if it runs a file."""
    args = command.argv[1:]
    for index, arg in enumerate(args):
        option, rest = arg.lower(), args[index + 1 :]
        if dialect == "cmd":
            if option.lstrip("/") in ("c", "k"):  # Git Bash needs the slash doubled.
                return glued([_quoted(word) for word in rest] if len(rest) > 1 else rest)
        elif option == "-" or rest == ("-",):
            break
        elif not option.startswith("-"):
            if not (index and _abbreviates(args[index - 1], *VALUED, "-ep", "-wd")):
                return glued(args[index:]) if command.program.lower() == "powershell" else None
        elif _abbreviates(option, "-command", "--command"):
            return glued(rest)
        elif _abbreviates(option, "-encodedcommand", "-ec"):
            return _decoded(rest)
        elif _abbreviates(option, "-file"):
            return None
    return Arg()


def _abbreviates(option: str, *names: str) -> bool:
    return len(option) > 1 and any(name.startswith(option.lower()) for name in names)


def _quoted(word: Arg) -> Arg:
    return derived(f'"{word}"', word) if " " in word else word


def _decoded(args: Sequence[Arg]) -> Arg | None:
    import binascii

    try:
        return Arg(binascii.a2b_base64(args[0]).decode("utf-16-le")) if args and not args[0].unknown else None
    except ValueError:
        return None
