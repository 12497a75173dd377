"""The effects of redirects and of the programs that work on files."""

from __future__ import annotations

import os

from nosayso.guard.arguments import Arguments, name_of
from nosayso.guard.effect import Effect, fits_any
from nosayso.guard.line import names_in, spec_of
from nosayso.guard.tables import words
from nosayso.kernel.shell import Arg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nosayso.guard.line import Line
    from nosayso.kernel.lean import Json
    from nosayso.kernel.shell import Command

MOST_COPIES = 2000


def redirected(line: Line, command: Command) -> Iterator[Effect]:
    for redirect in command.redirects:
        if redirect.writes:
            text = (line.output(command) if command.argv else "") if redirect.fd == 1 else None
            kind = "overwrite" if redirect.operator in (">", ">|") else "write"
            yield from written(kind, line.paths(command, [redirect.target]), text)


def written(kind: str, paths: list[str], text: str | None = None, origins: tuple[str, ...] = ()) -> Iterator[Effect]:
    for disk in (path for path in paths if path.startswith("/dev/") and fits_any(path, words("places", "disks"))):
        yield Effect("destroy", what=f"all that is on the disk {disk}", safer="Leave that to the user.")
    if files := tuple(path for path in paths if not path.startswith("/dev/") or path.startswith("/dev/shm/")):
        yield Effect(kind, files, text=text, origins=origins)


def role_of(spec: Json, args: Arguments) -> str:
    """What a program does to its operands, given these options."""
    changed = (role for options, role in spec.get("with", {}).items() if args.has(options))
    return str(next(changed, spec.get("operands", "")))


def files_among(spec: Json, args: Arguments) -> list[Arg]:
    return args.operands[1:] if "script" in spec and not args.has(spec["script"]) else args.operands


def on_files(line: Line, command: Command) -> Iterator[Effect]:
    name, spec = name_of(command.program), spec_of(command)
    if name in OWN_SYNTAX:
        yield from OWN_SYNTAX[name](line, command)
    if not spec:
        return
    args = Arguments(command.argv[1:], spec.get("values", ""))
    if args.has(spec.get("unless", "")):
        return
    role, operands = role_of(spec, args), files_among(spec, args)
    if role == "write" and not {*args.operands[:1], *args.values("-e")}.isdisjoint(spec.get("empties", "").split()):
        role = "overwrite"
    deep = spec.get("deep") == "always" or args.has(spec.get("deep", ""))
    yield from written("overwrite", line.paths(command, [v for v in args.values(spec.get("outputs", "")) if v != "-"]))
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
        yield from transferred(line, command, role, spec, args)


def _deleted(line: Line, command: Command, operands: list[Arg], deep: bool) -> Iterator[Effect]:
    folder = line.folder(command)
    if folder is None or any(arg.unknown for arg in operands):
        from nosayso.guard.listing import listed_by_git

        states, specs = listed_by_git(operands)
        if states and folder:
            yield Effect("delete", (folder,), specs, states, deep=True, folder=folder)
        else:
            yield Effect("unknown")
    if paths := line.paths(command, operands):
        yield Effect("delete", tuple(paths), deep=deep)


def transferred(line: Line, command: Command, role: str, spec: Json, args: Arguments) -> Iterator[Effect]:
    into = args.values(spec.get("into", ""))
    *sources, target = [*args.operands, *into[-1:]] or [Arg()]
    origins = line.paths(command, [source for source in sources if not _is_remote(source)])
    if _is_remote(target):
        yield Effect("send", tuple(origins), deep=True)
        if args.has(spec.get("mirrors", "")):
            yield Effect("destroy", what=f"the files at {target} that the source lacks", safer="Try `--dry-run` first.")
        return
    if target == "/dev/null" or not (place := line.path(command, target)):
        yield (
            Effect("delete", tuple(origins), deep=True)
            if role == "move" and target == "/dev/null"
            else Effect("unknown")
        )
        return
    is_folder = (os.path.isdir(place) or target.endswith("/")) and not args.has("-T --no-target-directory")
    contents = [s for s in sources if s.endswith("/.") or s == "." or ("mirrors" in spec and s.endswith("/"))]
    spilled = line.paths(command, contents)
    spares = tuple(pattern.strip("/") for pattern in args.values("--exclude"))
    for origin in origins[:MOST_COPIES]:
        end = os.path.join(place, os.path.basename(origin)) if is_folder and origin not in spilled else place
        for old, new in _pairs(origin, end, spares, origin in spilled):
            if old and old != new:
                yield from written("write" if args.has(spec.get("keeps", "")) else "overwrite", [new], origins=(old,))
            elif not old and args.has(spec.get("mirrors", "")):
                yield Effect("delete", (new,), deep=True, spares=spares)
    if role != "link":
        yield Effect("move" if role == "move" else "keep", tuple(origins), names=(place,))


def _pairs(origin: str, end: str, spares: tuple[str, ...], is_folder: bool) -> list[tuple[str, str]]:
    """Each source with the file that it lands on. A file that nothing lands on has no source."""
    pairs, queue = [], [(origin, end)]
    for old, new in queue:
        if not (old and (os.path.isdir(old) or (is_folder and old == origin)) and os.path.isdir(new)):
            pairs.append((old, new))
        elif len(queue) < MOST_COPIES and old != new:
            ours = set(names_in(old))
            names = [name for name in sorted({*ours, *names_in(new)}) if not fits_any(name, spares)]
            queue += [(os.path.join(old, name) if name in ours else "", os.path.join(new, name)) for name in names]
    return pairs


def _is_remote(word: str) -> bool:
    host, colon, _ = word.partition(":")
    return bool(colon) and len(host) > 1 and "/" not in host


def _find(line: Line, command: Command) -> Iterator[Effect]:
    if "-delete" in command.argv:
        from nosayso.guard.listing import MOST_VISITS, found

        paths = [path for _, path in found(line, command)]
        yield Effect("delete", tuple(paths[:MOST_VISITS])) if paths else Effect("unknown")


def _dd(line: Line, command: Command) -> Iterator[Effect]:
    given = {name: Arg(value) for name, _, value in (arg.partition("=") for arg in command.argv[1:])}
    source, target = (
        line.paths(command, [Arg(os.path.expanduser(given[key]))]) if key in given else [] for key in ("if", "of")
    )
    if not target and not command.captured:
        yield Effect("show", tuple(source))
    yield from written("write" if "append" in given.get("oflag", "") else "overwrite", target, origins=tuple(source))


def _tar(line: Line, command: Command) -> Iterator[Effect]:
    """Its first word is options even without a dash. What an archive would overwrite is not looked into."""
    first, *rest = command.argv[1:] or [Arg()]
    args = Arguments([Arg(f"-{first}") if first[:1] != "-" else first, *rest], "-f -C --file --directory --exclude")
    if args.has("-x --extract") and not args.has("-O -k --to-stdout --keep-old-files"):
        folders = tuple(line.paths(command, args.values("-C --directory") or [Arg(".")]))
        yield Effect("write", folders, deep=True)
        is_checkout = any(source.argv[:2] == ("git", "archive") for source in command.piped_from)
        if is_checkout and folders == (line.folder(command),):
            yield Effect("discard", names=(".",), states=("unstaged",), folder=folders[0])
        yield Effect("unknown")
    elif args.has("-c --create"):
        members = tuple(line.paths(command, args.operands))
        archives = line.paths(command, [name for name in args.values("-f --file") if name != "-"])
        yield from written("overwrite", archives, origins=members)
        yield Effect("keep", members)
        if args.has("--remove-files"):
            yield Effect("delete", members, deep=True)


def _zip(line: Line, command: Command) -> Iterator[Effect]:
    args = Arguments(command.argv[1:], "-x -i")
    members = tuple(line.paths(command, args.operands[1:]))
    yield from written("write", line.paths(command, args.operands[:1]), origins=members)
    yield Effect("keep", members)


def _test(line: Line, command: Command) -> Iterator[Effect]:
    """After `[ -f x ] ||` and its like, what follows runs only if there is no file to lose."""
    words = [word for word in command.argv[1:] if word not in ("]", "]]")]
    if words[-2:-1] in (["-e"], ["-f"], ["-s"]) and len(words) < 4:
        after = line.text[:10_000].replace('"', "").partition(" ".join(words[-2:]))[2].lstrip(" ];")
        branch, is_two_way, _ = after.partition("else")
        is_otherwise = after.startswith("||") or (
            bool(is_two_way) and branch.split()[1:2] == ["echo"] and ">" not in branch
        )
        if is_otherwise != (words[0] == "!") and "exit" not in after[:200] and "return" not in after[:200]:
            yield Effect("keep", tuple(line.paths(command, words[-1:])))


def _unzip(line: Line, command: Command) -> Iterator[Effect]:
    if (args := Arguments(command.argv[1:], "-d")).has("-o"):
        yield Effect("write", tuple(line.paths(command, args.values("-d") or [Arg(".")])), deep=True)
        yield Effect("unknown")


def _apply_patch(line: Line, command: Command) -> Iterator[Effect]:
    """Codex takes this command for its patch tool."""
    from nosayso.guard.tools import of_edits
    from nosayso.harnesses.patch import edits

    yield from of_edits(edits(line.input(command) or " ".join(command.argv[1:]), line.folder(command) or ""))


OWN_SYNTAX = {"find": _find, "dd": _dd, "tar": _tar, "unzip": _unzip, "zip": _zip, "apply_patch": _apply_patch}
OWN_SYNTAX |= dict.fromkeys(("[", "[[", "test"), _test)
