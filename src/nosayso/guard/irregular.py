"""The programs whose arguments no entry of the `effects` pack can describe. Its `syntax` names the function."""

from __future__ import annotations

import os

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import Effect
from nosayso.guard.files import written
from nosayso.guard.flow import followed
from nosayso.kernel.shell import Arg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Command


def of_find(line: Line, command: Command) -> Iterator[Effect]:
    if "-delete" in command.argv:
        from nosayso.guard.listing import found

        paths = [path for _, path in found(line, command)]
        yield Effect("delete", tuple(paths)) if paths else Effect("unknown")


def of_dd(line: Line, command: Command) -> Iterator[Effect]:
    given = {name: Arg(value) for name, _, value in (arg.partition("=") for arg in command.argv[1:])}
    source, target = (
        line.paths(command, [Arg(os.path.expanduser(given[key]))]) if key in given else [] for key in ("if", "of")
    )
    if not target and not command.captured:
        yield Effect("show", tuple(source))
    yield from written("write" if "append" in given.get("oflag", "") else "overwrite", target, origins=tuple(source))


def of_tar(line: Line, command: Command) -> Iterator[Effect]:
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
        if command.captured and not archives:
            yield from followed(line, command, Effect("show", members, deep=True))
        yield Effect("keep", members)
        if args.has("--remove-files"):
            yield Effect("delete", members, deep=True)


def of_zip(line: Line, command: Command) -> Iterator[Effect]:
    args = Arguments(command.argv[1:], "-x -i")
    members = tuple(line.paths(command, args.operands[1:]))
    yield from written("write", line.paths(command, args.operands[:1]), origins=members)
    yield Effect("keep", members)


def of_unzip(line: Line, command: Command) -> Iterator[Effect]:
    if (args := Arguments(command.argv[1:], "-d")).has("-o"):
        yield Effect("write", tuple(line.paths(command, args.values("-d") or [Arg(".")])), deep=True)
        yield Effect("unknown")


def of_apply_patch(line: Line, command: Command) -> Iterator[Effect]:
    """Codex takes this command for its patch tool."""
    from nosayso.guard.tools import of_edits
    from nosayso.harnesses.patch import edits

    yield from of_edits(edits(line.input(command) or " ".join(command.argv[1:]), line.folder(command) or ""))
