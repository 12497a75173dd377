"""What a command prints, and where that ends up: in the conversation, in a file or on another machine."""

from __future__ import annotations

import os

from nosayso.guard.arguments import Arguments, name_of
from nosayso.guard.effect import Effect
from nosayso.guard.files import files_among, role_of
from nosayso.guard.line import expand, spec_of
from nosayso.kernel.shell.command import UNKNOWN, Arg, derived

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Command

EVERY_VARIABLE = "*"
LOGINS = ("auth", "token", "login", "session", "localhost", "127.0.0.1")
"""A secret that is posted to such an address is being used."""
FORGE_TEXT = "-b -t -n --body --title --notes --message"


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
            sourcing = [other for other in line.commands[:200] if other.program in ("source", ".")]
            sourced = tuple(path for other in sourcing for path in line.paths(other, other.argv[1:2]))
            yield from followed(line, command, Effect("show", names=operands or (EVERY_VARIABLE,), origins=sourced))
    elif name == "tar" and command.captured and words and "c" in words[0]:
        yield from followed(line, command, Effect("show", tuple(line.paths(command, words[1:])), deep=True))
    if spec.get("operands") == "show" or "passes" in spec:
        yield from _shown(line, command)
    elif "sends" in spec or "uploads" in spec or name in ("gh", "glab", "aws", "gsutil"):
        yield from _sent(line, command)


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


def _sent(line: Line, command: Command) -> Iterator[Effect]:
    name, spec, words = command.program, spec_of(command), command.argv[1:]
    args = Arguments(words, spec.get("values", f"{FORGE_TEXT} -F --body-file"))
    files = [redirect.target for redirect in command.redirects if redirect.operator == "<" and spec]
    texts = args.values(spec.get("uploads", ""))
    files += [derived(text.partition("@")[2].partition(";")[0], text) for text in texts if "@" in text[:200]]
    files += args.values(spec.get("files", ""))
    if name in ("gh", "glab") and words[:1] != ("secret",):
        texts = args.values(FORGE_TEXT)
        files += args.operands[2:] if words[:2] == ("gist", "create") else args.values("-F --body-file")
    elif name in ("aws", "gsutil") and "cp" in words and "://" in args.operands[-1]:
        files += args.operands[args.operands.index(Arg("cp")) + 1 : -1] if "cp" in args.operands else []
    paths = line.paths(command, [derived(os.path.expanduser(f), f) if f[:2] == "~/" else f for f in files if f != "-"])
    is_login = any(sign in word for word in args.operands for sign in LOGINS)
    if not is_login and (names := variables_in(line, texts)):
        yield Effect("send", names=names)
    if paths or (texts and not spec):
        yield Effect("send", tuple(paths), text=None if spec else "\n".join(texts))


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
        if _sends(command, later, piped):
            yield effect.replace(kind="send")
        elif later.program in ("echo", "printf"):
            yield from followed(line, later, effect, seen)
        elif piped and "xargs" not in later.wrappers and (spec.get("operands") == "show" or "passes" in spec):
            rest = _filtered(later, effect)
            yield from followed(line, later, rest, seen) if rest else ()


def _sends(source: Command, command: Command, piped: bool) -> bool:
    """A secret in a header, or as a login, is being used."""
    spec = spec_of(command)
    if piped:
        return "sends" in spec or command.argv[:3] == ("gh", "gist", "create")
    args = Arguments(command.argv[1:], spec.get("values", FORGE_TEXT))
    forge = FORGE_TEXT if command.program == "gh" and "secret" not in command.argv[:2] else ""
    carriers = [*args.values(spec.get("uploads", forge)), *(args.operands if "uploads" in spec else ())]
    return any(origin is source for word in carriers for origin in word.sources)


def _filtered(command: Command, effect: Effect) -> Effect | None:
    """What is left of some output after a filter. None if the values are cut away and only names remain."""
    name, spec = name_of(command.program), spec_of(command)
    args = Arguments(command.argv[1:], spec.get("values", ""))
    script = " ".join(args.values("-e --expression") or args.operands[:1])
    if "searches" in spec:
        from nosayso.guard.search import pattern_of

        if not role_of(spec, args) or (args.has("-o --only-matching") and not _reaches_value(script)):
            return None
        return effect if args.has("-v -A -B -C") or effect.text else effect.replace(text=pattern_of(command, args)[0])
    masks = {
        "cut": args.values("-f --fields") == ["1"],
        "sed": "s" in script and any(cut in script for cut in ("=.*", "=.+", r"=.\+", ":.*", r"=\).*", "=).*", "=).+")),
        "awk": "$1" in script and not any(field in script for field in ("$0", "$2", "$NF")) and args.has("-F"),
        "jq": script.endswith(("keys", "keys[]", "length")) or script.startswith("has("),
    }
    return None if masks.get(name) else effect


def _reaches_value(pattern: str) -> bool:
    return not pattern.startswith("^") or ".*" in pattern or ".+" in pattern or "=" in pattern.replace("[^=", "")[:-1]
