"""What a shell remembers from one command to the next, and the builtins that change it."""

from __future__ import annotations

import os
import posixpath

from nosayso.kernel.shell.command import UNKNOWN, Arg, Command, derived, is_absolute, unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from nosayso.kernel.shell.command import Redirect
    from nosayso.kernel.shell.syntax import Script

    Value = tuple[Arg, ...]
    """As in bash, each variable is an array: a plain one has one element, and an unset one has none."""

UNKNOWN_ARGUMENTS = (unknown("@"),)


class Scope:
    def __init__(self, given: Mapping[str, str]) -> None:
        self.given = given
        self.values: dict[str, Value] = {}
        self.exported: frozenset[str] = frozenset()
        self.functions: dict[str, Script] = {}
        self.options: frozenset[str] = frozenset()
        self.redirects: tuple[Redirect, ...] = ()
        self.cwd: str | None = ""
        self.previous: str | None = None
        self.pushed: tuple[str | None, ...] = ()
        self.fallbacks: tuple[str | None, ...] = ()
        self.local: frozenset[str] = frozenset()
        self.skipping: frozenset[str] = frozenset()
        """Which of `exit`, `return`, `break` and `continue` may skip what follows without failing the line."""

    def copy(self) -> Scope:
        twin = Scope.__new__(Scope)
        twin.__dict__.update(self.__dict__, values=self.values.copy(), functions=self.functions.copy())
        return twin

    def child(self, env: dict[str, Arg], cwd: str | None) -> Scope:
        """The scope of a new shell that this one starts."""
        child = Scope(self.given)
        child.values = {name: (value,) for name, value in env.items()}
        child.exported, child.cwd = frozenset(env), cwd
        child.fallbacks, child.skipping, child.redirects = self.fallbacks, self.skipping, self.redirects
        return child

    def enter(self, arguments: Sequence[Arg], env: dict[str, Arg]) -> None:
        """Starts a call of a function."""
        self.local = frozenset({"@", *(name for name, value in env.items() if self.values.get(name) != (value,))})
        self.values |= {name: (value,) for name, value in env.items()} | {"@": tuple(arguments)}
        self.exported |= set(env)

    def leave(self, caller: Scope) -> None:
        self.values = {name: value for name, value in self.values.items() if name not in self.local}
        self.values |= {name: value for name, value in caller.values.items() if name in self.local}
        self.exported -= self.local - caller.exported
        self.local, self.skipping = caller.local, self.skipping - ({"return"} - caller.skipping)

    def merge(self, other: Scope) -> None:
        """Keeps what holds whichever of two ways the line went."""
        for name in self.values | other.values:
            ours, theirs = self.get(name), other.get(name)
            if ours != theirs:
                self.values[name] = (derived(unknown(name), *ours or (), *theirs or ()),)
        if self.cwd != other.cwd:
            self.cwd = self.previous = None
        self.exported |= other.exported
        self.functions |= other.functions
        self.options &= other.options
        self.local |= other.local
        self.skipping |= other.skipping

    def get(self, name: str) -> Value | None:
        """None if neither the line nor the caller says."""
        if name in ("PWD", "OLDPWD"):
            path = self.absolute(self.cwd if name == "PWD" else self.previous)
            return (unknown(name) if path is None else Arg(path),)
        if name.isdecimal() and int(name) and "@" in self.values:
            arguments = self.values["@"]
            return (unknown(name),) if arguments == UNKNOWN_ARGUMENTS else arguments[int(name) - 1 : int(name)]
        if name in self.values:
            return self.values[name]
        if name in self.given:
            return (Arg(self.given[name]),)
        return (Arg(os.path.expanduser("~")),) if name == "HOME" else None

    def absolute(self, folder: str | None) -> str | None:
        return None if folder is None else moved(self.given.get("PWD"), folder)

    def assign(self, name: str, value: Value) -> None:
        self.values[name] = value
        if name in self.given or name == "PATH" or "allexport" in self.options:
            self.exported |= {name}

    def environment(self) -> dict[str, Arg]:
        return {name: value[0] for name, value in self.values.items() if value and name in self.exported}

    def apply(self, command: Command) -> None:
        """Takes in what a builtin does."""
        name, args = command.argv[0], command.argv[1:]
        operands = [arg for arg in args if arg == "-" or not arg.startswith("-")]
        if name in ("cd", "pushd", "popd"):
            self.change_folder(name, operands)
        elif name == "set":
            self.set_options(args)
        elif name in ("export", "declare", "typeset", "local"):
            self.declare(name, args, {operand.partition("=")[0] for operand in operands})
        elif name == "unset":
            self.functions = {key: body for key, body in self.functions.items() if key not in operands}
            self.values |= {} if "-f" in args else dict.fromkeys(operands, ())
        elif name in ("read", "mapfile", "readarray", "getopts", "let") or command.argv[:2] == ("printf", "-v"):
            source = command.input
            for target in (operand.partition("=")[0].rstrip("+-") for operand in operands):
                self.values[target] = (derived(unknown(target), source),)
        elif name == "shift":
            arguments = self.values.get("@", UNKNOWN_ARGUMENTS)
            self.values["@"] = UNKNOWN_ARGUMENTS if args or arguments == UNKNOWN_ARGUMENTS else arguments[1:]
        elif name == "exec" and not args:
            self.redirects = command.redirects
        elif name in ("return", "break", "continue") or (name == "exit" and not is_failure(args)):
            self.skipping |= {"exit" if args and name in ("break", "continue") else name}

    def declare(self, verb: str, args: Sequence[Arg], names: set[str]) -> None:
        if verb != "export" and "-g" not in args:
            self.local |= names
        if verb == "export" or "-x" in args:
            self.exported = self.exported - names if "-n" in args else self.exported | names

    def change_folder(self, verb: str, operands: Sequence[Arg]) -> None:
        here = self.cwd
        target = operands[0] if operands else (self.get("HOME") or (unknown("HOME"),))[0]
        if verb == "popd":
            self.cwd, self.pushed = (self.pushed[-1] if self.pushed and not operands else None), self.pushed[:-1]
        elif target.glob or (verb == "pushd" and (not operands or target.startswith("+"))):
            self.cwd = None
        else:
            self.cwd = self.previous if target == "-" else moved(here, target)
        self.previous = here
        if verb == "pushd":
            self.pushed = (*self.pushed[-99:], here)

    def set_options(self, args: Sequence[Arg]) -> None:
        for index, arg in enumerate(args):
            if index and args[index - 1].endswith("o") and arg != "--":
                continue
            if arg == "--" or not arg.startswith(("-", "+")):
                self.values["@"] = tuple(args[index + (arg == "--") :])
                return
            names = {name for letter, name in (("e", "errexit"), ("a", "allexport")) if letter in arg}
            names.update(args[index + 1 : index + 2] if arg.endswith("o") else ())
            self.options = self.options | names if arg[0] == "-" else self.options - names


def is_failure(args: Sequence[str]) -> bool:
    """Whether the arguments of an `exit` are a status other than zero."""
    return len(args) == 1 and len(args[0]) < 4 and args[0].isdecimal() and int(args[0]) % 256 != 0


def moved(cwd: str | None, target: str) -> str | None:
    """The folder that `cd target` leads to."""
    if UNKNOWN in target or len(target) > 4096:
        return None
    if not is_absolute(target):
        if cwd is None or len(cwd) > 4096:
            return None
        target = posixpath.join(cwd, target)
    if target[1:2] == ":" and is_absolute(target):
        return target[:2] + posixpath.normpath(target[2:].replace("\\", "/"))
    path = posixpath.normpath(target)
    return "" if path == "." else path
