"""What a command prints, and where that ends up: in the conversation, in a file or on another machine."""

from __future__ import annotations

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import Effect
from nosayso.guard.files import files_among, role_of
from nosayso.guard.line import expand, spec_of
from nosayso.kernel.shell.command import UNKNOWN, Arg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Command

EVERY_VARIABLE = "*"


def printed(line: Line, command: Command) -> Iterator[Effect]:
    name, spec, words = command.program, spec_of(command), command.argv[1:]
    if name in ("echo", "printf") or (name == "cat" and command.stdin is not None):
        if names := variables_in(line, [*words, command.stdin or Arg()]):
            inputs = [redirect.target for redirect in command.redirects if redirect.operator == "<"]
            # In `while read line … done < file`, unless the line is split into a name and a value.
            read = line.paths(command, inputs) if "IFS" not in line.text[:10_000].replace("IFS= ", "") else []
            yield from followed(line, command, Effect("show", tuple(read), names))
    elif name in ("env", "printenv", "set", "export", "declare", "typeset"):
        operands = tuple(word for word in words if word not in ("-p", "-x", "-0", "-px", "-xp"))
        if not operands or name == "printenv" or ("-p" in words and name != "env"):
            sourcing = line.running("source", ".")
            sourced = tuple(path for other in sourcing for path in line.paths(other, other.argv[1:2]))
            yield from followed(line, command, Effect("show", names=operands or (EVERY_VARIABLE,), origins=sourced))
    if spec.get("operands") == "show" or "passes" in spec:
        yield from _shown(line, command)
    elif "sends" in spec or "files" in spec:
        from nosayso.guard.sending import sent

        yield from sent(line, command)


def variables_in(line: Line, words: Iterable[Arg]) -> tuple[str, ...]:
    """Those whose whole value is in the words. A length or a few characters of one give nothing away."""
    text = line.text[:100_000]
    pairs = [(word, name) for word in words for name in word.variables]
    whole = [name for word, name in pairs if f"{UNKNOWN}{name}⟧" in word or f"${{{name}:-" in text]
    return tuple(name for name in whole if not any(f"${{{name}:{start}" in text for start in ("0:", ":", " -")))


def _shown(line: Line, command: Command) -> Iterator[Effect]:
    spec = spec_of(command)
    args = Arguments(command.argv[1:], spec.get("values", ""))
    operands = files_among(spec, args) if role_of(spec, args) == "show" else []
    deep = args.has(spec.get("hidden", ""))
    if deep and (names := args.values("--include -g --glob -t --type")):
        folders = line.paths(command, operands or [Arg(".")])
        operands, deep = [Arg(path) for folder in folders for name in names for path in expand(folder, name)], False
    inputs = [redirect.target for redirect in command.redirects if redirect.operator == "<"]
    paths = line.paths(command, [*operands, *inputs] or ([Arg(".")] if deep else []))
    spares = tuple(args.values("--exclude"))
    if paths and (effect := _filtered(command, Effect("show", tuple(paths), deep=deep, spares=spares))):
        yield from followed(line, command, effect)


def followed(line: Line, command: Command, effect: Effect, seen: set[int] | None = None) -> Iterator[Effect]:
    """What becomes of the output of a command that prints what `effect` says. Output that is only used ends nowhere."""
    if not command.captured:
        yield effect
        return
    seen = set() if seen is None else seen
    files = line.paths(command, [r.target for r in command.redirects if r.writes and r.fd == 1])
    if files and files[0].startswith("/dev/tcp"):
        yield effect.replace(kind="send")
    elif files:
        is_race = bool(command.piped_from)  # `cat a | sort > a` empties the file before it is read.
        yield Effect("keep", tuple(path for path in effect.paths if not (is_race and path in files)))
        yield Effect("write", tuple(files), effect.names, origins=effect.paths, what=effect.what)
    for later in line.consumers(command):
        if id(later) in seen or len(seen) > 50:
            continue
        seen.add(id(later))
        spec, piped = spec_of(later), any(source is command for source in later.piped_from)
        if "sends" in spec or "files" in spec:
            from nosayso.guard.sending import carries

            yield from [effect.replace(kind="send")] if carries(later, command, piped) else ()
        elif later.program in ("echo", "printf"):
            from nosayso.guard.search import drops_values

            yield from () if drops_values(line, later) else followed(line, later, effect, seen)
        elif piped and "xargs" not in later.wrappers and (spec.get("operands") == "show" or "passes" in spec):
            rest = _filtered(later, effect)
            yield from followed(line, later, rest, seen) if rest else ()


def _filtered(command: Command, effect: Effect) -> Effect | None:
    if {"searches", "masks"}.isdisjoint(spec_of(command)):
        return effect
    from nosayso.guard.search import filtered

    return filtered(command, effect)
