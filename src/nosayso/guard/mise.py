"""The shell lines that `mise run` would run: those of its config, and the scripts in its folders of tasks."""

from __future__ import annotations

import os

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import fits, is_path, read_text
from nosayso.guard.scripts import in_subshells, nearest, quoted
from nosayso.kernel import packs
from nosayso.kernel.errors import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nosayso.guard.line import Line
    from nosayso.kernel.lean import Json
    from nosayso.kernel.shell import Command

CONFIGS = ("mise.toml", ".mise.toml")
FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
MOST_TASKS = 50


def tasks_of(line: Line, command: Command) -> tuple[str, str | None]:
    """The lines, and the folder that they run in."""
    args = Arguments(command.argv[1:], "-C --cd -j --jobs -E --env")
    folder = line.path(command, [".", *args.values("-C --cd")][-1])
    if not folder or args.has("-n") or not (config := nearest(folder, CONFIGS)):
        return "", None
    try:
        tasks = packs.cached(f"mise {config}", [config], lambda: _declared(config))
    except Problem:  # Then mise runs nothing either.
        return "", None
    root = os.path.dirname(config)
    words = args.operands[1:] if args.operands[:1] in (["run"], ["r"]) else args.operands
    names: list[str] = [word for before, word in zip([":::", *words], words, strict=False) if before == ":::"]
    lines: list[str] = []
    for name in names:
        for run, needs in (*(task for known, task in tasks.items() if fits(known, name)), *_scripts(root, name)):
            lines = [*run, *lines]
            names[:] = line.first([*dict.fromkeys([*names, *needs])], MOST_TASKS, "tasks")
    return in_subshells(lines), root


def _scripts(root: str, name: str) -> Iterator[tuple[list[str], list[str]]]:
    """A task that is a file names those that it depends on in a comment."""
    places = [os.path.join(root, folder, *name.split(":")) for folder in FOLDERS if is_path(name)]
    for file in (*places, *(os.path.join(place, "_default") for place in places)):
        if text := read_text(file, 2000):
            needs = text.partition("MISE depends=[")[2].partition("]")[0].split('"')[1::2]
            yield [quoted(file.replace(os.sep, "/"))], needs


def _declared(config: str) -> Json:
    """Each task's lines, and the tasks that it depends on."""
    tasks = packs.parse(config).get("tasks")
    declared: Json = {}
    for name, given in tasks.items() if isinstance(tasks, dict) else ():
        task = given if isinstance(given, dict) else {"run": given}
        moves = [f"cd {quoted(folder.replace('{{config_root}}', '.'))} && " for folder in _texts(task.get("dir"))]
        declared[name] = (["".join([*moves, run]) for run in _texts(task.get("run"))], _texts(task.get("depends")))
    return declared


def _texts(value: object) -> list[str]:
    return [text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)]
