"""The effects of redirects and of the programs that work on files."""

from __future__ import annotations

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import Effect, fits_any
from nosayso.guard.line import spec_of
from nosayso.guard.tables import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nosayso.guard.line import Line
    from nosayso.kernel.lean import Json
    from nosayso.kernel.shell import Arg, Command


def redirected(line: Line, command: Command) -> Iterator[Effect]:
    for redirect in command.redirects:
        if redirect.writes:
            text = (line.output(command) if command.argv else "") if redirect.fd == 1 else None
            kind = "overwrite" if redirect.operator in (">", ">|") else "write"
            yield from written(kind, line.paths(command, [redirect.target]), text)


def written(kind: str, paths: list[str], text: str | None = None, origins: tuple[str, ...] = ()) -> Iterator[Effect]:
    for disk in (path for path in paths if path.startswith("/dev/") and fits_any(path, words("places", "disks"))):
        yield Effect("destroy", what=f"all that is on the disk {disk}")
    if files := tuple(path for path in paths if not path.startswith("/dev/") or path.startswith("/dev/shm/")):
        yield Effect(kind, files, text=text, origins=origins)


def role_of(spec: Json, args: Arguments) -> str:
    """What a program does to its operands, given these options."""
    changed = (role for options, role in spec.get("with", {}).items() if args.has(options))
    return str(next(changed, spec.get("operands", "")))


def files_among(spec: Json, args: Arguments) -> list[Arg]:
    return args.operands[1:] if "script" in spec and not args.has(spec["script"]) else args.operands


def on_files(line: Line, command: Command) -> Iterator[Effect]:
    spec = spec_of(command)
    if "syntax" in spec:
        from nosayso.guard import irregular

        yield from getattr(irregular, f"of_{spec['syntax']}")(line, command)
        return
    args = Arguments(command.argv[1:], spec.get("values", ""))
    if args.has(spec.get("unless", "")):
        return
    role, operands = role_of(spec, args), files_among(spec, args)
    if role == "write" and not {*args.operands[:1], *args.values("-e")}.isdisjoint(spec.get("empties", "").split()):
        role = "overwrite"
    deep = spec.get("deep") == "always" or args.has(spec.get("deep", ""))
    for output in (output for output in args.values(spec.get("outputs", "")) if output != "-"):
        # `sort -o a a` reads all of the file first.
        yield from written("write" if output in operands else "overwrite", line.paths(command, [output]))
    if role == "delete":
        yield from _deleted(line, command, operands, deep)
    elif role == "prune":
        yield Effect("delete", tuple(line.paths(command, operands)))
    elif role == "mode":
        minus = [arg for arg in command.argv[1:] if arg in ("-x", "-w", "-r", "-rx", "-wx", "-rwx")]
        paths = line.paths(command, args.operands if minus else operands)
        yield Effect("mode", tuple(paths), names=tuple(minus or args.operands[:1]), deep=deep)
    elif role in ("write", "overwrite"):
        text = line.input(command) if "passes" in spec else " ".join(command.argv[1:]) if "script" in spec else None
        yield from written(role, line.paths(command, operands[-1:] if "into" in spec else operands), text)
    elif role in ("copy", "move", "link"):
        from nosayso.guard.transfers import transferred

        yield from transferred(line, command, role, spec, args)


def _deleted(line: Line, command: Command, operands: list[Arg], deep: bool) -> Iterator[Effect]:
    folder = line.folder(command)
    operands = [arg for arg in operands if not (arg.startswith("⟦mktemp⟧") and ".." not in arg)]
    if folder is None or any(arg.unknown for arg in operands):
        from nosayso.guard.listing import listed_by_git

        states, specs = listed_by_git(operands)
        if states and folder:
            yield Effect("delete", (folder,), specs, states, deep=True, folder=folder)
        else:
            yield Effect("unknown")
    if paths := line.paths(command, operands):
        yield Effect("delete", tuple(paths), deep=deep)
