"""The shell lines that a script of package.json would run, in each package of a workspace that the command picks."""

from __future__ import annotations

import os

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import fits, fits_any, read_text
from nosayso.guard.scripts import in_subshells, nearest, quoted
from nosayso.guard.tables import table
from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import from_json
from nosayso.kernel.shell import Arg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.guard.line import Line
    from nosayso.kernel.lean import Json
    from nosayso.kernel.shell import Command

MANIFEST, PNPM_WORKSPACE = "package.json", "pnpm-workspace.yaml"
FOLDER_OPTIONS = "-C --prefix --cwd --dir"
DEPTHS = ("*", "*/*", "*/*/*")
"""What `**` stands for. Followed to its end, it would search every node_modules."""


def scripts_of(line: Line, command: Command, name: str) -> tuple[str, str | None]:
    """The lines, and the folder that they start in."""
    manager: Json = table()["managers"][name]
    words = [Arg(manager.get("spelled", {}).get(word, "")) or word for word in command.argv[1:]]
    if words[:2] == ["workspaces", "foreach"]:
        del words[1]
    if words and words[0] in manager.get("verbs", ()):
        words[0] = Arg(f"--{words[0]}")
    valued = f"{FOLDER_OPTIONS} {manager.get('pick', '')} {manager.get('valued', '')}"
    args = Arguments(words, valued)
    wanted, passed = _wanted(args, manager), args.after
    if not passed and manager.get("passes_on") and wanted and wanted[0] in words:
        at = words.index(wanted[0])
        args, passed = Arguments(words[:at], valued), words[at + 1 :]
    folder = line.path(command, [".", *args.values(FOLDER_OPTIONS)][-1])
    if not (folder and wanted):
        return "", None
    texts = {file: _lines(_manifest(line, file), wanted, passed) for file in _picked(line, folder, args, manager)}
    places = {quoted(os.path.dirname(file).replace(os.sep, "/")): text for file, text in texts.items() if text}
    return in_subshells(f"cd {place}\n{text}" for place, text in places.items()), folder


def _wanted(args: Arguments, manager: Json) -> list[Arg]:
    is_said = args.before[:1] in (["run"], ["run-script"])
    names = args.before[is_said:]
    if not is_said and "bare" in manager:
        return [Arg(manager["bare"][name]) for name in names[:1] if name in manager["bare"]]
    return names if manager.get("several") else names[:1]


def _lines(manifest: Json, wanted: Sequence[str], passed: Sequence[str]) -> str:
    scripts, lines = manifest["scripts"] if isinstance(manifest.get("scripts"), dict) else {}, []
    for script in (script for script in scripts if fits_any(script, wanted)):
        main = " ".join([str(scripts[script]), *map(quoted, passed)])
        lines += [scripts.get(f"pre{script}"), main, scripts.get(f"post{script}")]
    return in_subshells(lines)


def _picked(line: Line, folder: str, args: Arguments, manager: Json) -> list[str]:
    """The manifests."""
    selectors, wants_top = args.values(manager.get("pick", "")), args.has(manager.get("top", ""))
    if not (selectors or wants_top or manager.get("always") or args.has(manager.get("all", ""))):
        return list(filter(None, [nearest(folder, (MANIFEST,))]))
    top, patterns = _workspace(line, folder)
    members, own = _members(top, patterns), os.path.join(top, MANIFEST)
    if not selectors:
        return [own] if wants_top or not members else members

    def is_among(file: str, some: Sequence[str]) -> bool:
        return any(_selects(one, str(_manifest(line, file).get("name")), file, folder) for one in some)

    taken, left = [one for one in selectors if one[:1] != "!"], [one[1:] for one in selectors if one[:1] == "!"]
    files = [file for file in members if is_among(file, taken or ["*"])]
    files += [own] * (wants_top or is_among(own, [one for one in taken if "*" not in one and "[" not in one]))
    return [file for file in files if not is_among(file, left)]


def _selects(selector: str, name: str, file: str, folder: str) -> bool:
    """By name or by place. The packages that `...` adds are left out, and those changed `[since]` may be any."""
    pattern = selector.partition("[")[0].removeprefix("...").removesuffix("...").strip("{}") or "*"
    place = os.path.normpath(os.path.join(folder, pattern))
    by_place = pattern != "*" and fits(os.path.dirname(file), place)
    return by_place or fits(name, pattern) or fits(name.rpartition("/")[2], pattern)


def _workspace(line: Line, folder: str) -> tuple[str, list[str]]:
    """Its top folder, and the patterns of its packages' folders."""
    inner = nearest(folder, (MANIFEST,))
    if file := nearest(folder, (PNPM_WORKSPACE,)):
        return os.path.dirname(file), packs.cached(f"pnpm {file}", [file], lambda: _declared(file))["packages"]
    file = inner
    while file and not (declared := _manifest(line, file).get("workspaces")):
        above, name = os.path.split(os.path.dirname(file))
        file = nearest(above, (MANIFEST,)) if name else ""
    if not file:
        return os.path.dirname(inner) or folder, []
    return os.path.dirname(file), _texts(declared.get("packages") if isinstance(declared, dict) else declared)


def _declared(file: str) -> Json:
    from nosayso.kernel import frontmatter

    try:
        return {"packages": _texts(frontmatter.mapping(read_text(file), file).get("packages"))}
    except Problem:  # Then pnpm runs nothing either.
        return {"packages": []}


def _members(top: str, patterns: Sequence[str]) -> list[str]:
    from glob import glob

    def found(some: Sequence[str]) -> set[str]:
        spelled = {pattern.replace("**", depth, 1) for pattern in some for depth in DEPTHS}
        paths = (path for pattern in spelled for path in glob(f"{pattern}/{MANIFEST}", root_dir=top))
        return {os.path.normpath(os.path.join(top, path)) for path in paths if "node_modules" not in path}

    return sorted(found(patterns) - found([pattern[1:] for pattern in patterns if pattern[:1] == "!"]))


def _manifest(line: Line, file: str) -> Json:
    try:
        return dict(from_json(line.content(file)))
    except (ValueError, TypeError, RecursionError):
        return {}


def _texts(value: object) -> list[str]:
    return [one for one in value if isinstance(one, str) and "\0" not in one] if isinstance(value, list) else []
