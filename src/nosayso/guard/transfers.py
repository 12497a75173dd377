"""The effects of copying, moving and linking: which files the sources land on."""

from __future__ import annotations

import os

from nosayso.guard.effect import Effect, fits_any, names_in
from nosayso.guard.files import written
from nosayso.kernel.shell import Arg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nosayso.guard.arguments import Arguments
    from nosayso.guard.line import Line
    from nosayso.kernel.lean import Json
    from nosayso.kernel.shell import Command

MOST_COPIES = 2000


def transferred(line: Line, command: Command, role: str, spec: Json, args: Arguments) -> Iterator[Effect]:
    *sources, target = [*args.operands, *args.values(spec.get("into", ""))[-1:]] or [Arg()]
    origins = tuple(line.paths(command, [source for source in sources if not _is_remote(source)]))
    mirrors, place = args.has(spec.get("mirrors", "")), line.path(command, target)
    if _is_remote(target):
        yield Effect("send", origins, deep=True)
        if mirrors:
            yield Effect("destroy", what=f"the files at {target} that the source lacks", safer="Try `--dry-run` first.")
    elif target == "/dev/null" and role == "move":
        yield Effect("delete", origins, deep=True)
    elif target == "/dev/null" or not place:
        yield Effect("unknown")
    else:
        is_folder = (os.path.isdir(place) or target.endswith("/")) and not args.has("-T --no-target-directory")
        spilled = line.paths(command, [source for source in sources if _means_contents(source, spec)])
        spares = tuple(pattern.strip("/") for pattern in args.values("--exclude"))
        kind = "write" if args.has(spec.get("keeps", "")) else "overwrite"
        for origin in line.first([*origins], MOST_COPIES, "files to copy"):
            end = os.path.join(place, os.path.basename(origin)) if is_folder and origin not in spilled else place
            for old, new in _pairs(line, origin, end, spares, origin in spilled):
                if old and old != new:
                    yield from written(kind, [new], origins=(old,))
                elif not old and mirrors:
                    yield Effect("delete", (new,), deep=True, spares=spares)
        if role != "link":
            yield Effect("move" if role == "move" else "keep", origins, names=(place,))


def _means_contents(source: str, spec: Json) -> bool:
    """For rsync, a slash at the end is enough."""
    return source == "." or source.endswith("/.") or ("mirrors" in spec and source.endswith("/"))


def _pairs(line: Line, origin: str, end: str, spares: tuple[str, ...], is_folder: bool) -> list[tuple[str, str]]:
    """Each source with the file that it lands on. A file that nothing lands on has no source."""
    pairs, queue = [], [(origin, end)]
    for old, new in queue:
        if not (old and (os.path.isdir(old) or (is_folder and old == origin)) and os.path.isdir(new)):
            pairs.append((old, new))
        elif len(queue) > MOST_COPIES:
            line.cut = f"over {MOST_COPIES:,} files to copy"
        elif old != new:
            ours = set(names_in(old))
            names = [name for name in sorted({*ours, *names_in(new)}) if not fits_any(name, spares)]
            queue += [(os.path.join(old, name) if name in ours else "", os.path.join(new, name)) for name in names]
    return pairs


def _is_remote(word: str) -> bool:
    host, colon, _ = word.partition(":")
    return bool(colon) and len(host) > 1 and "/" not in host
