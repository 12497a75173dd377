"""Recognises the checks that an agent ran itself in one shell call. Hot path until one is found."""

from __future__ import annotations

import os

from nosayso.checks.runners import Call, entry, table
from nosayso.checks.steps import Run, Step, configured_steps, parsed, steps_of
from nosayso.kernel.check import Check, Tally
from nosayso.kernel.lean import Record
from nosayso.kernel.shell import Command, reads_only

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from nosayso.kernel.finding import Outcome


class Sighting(Record):
    kind: str
    check: str
    """The name of the configured check that was run whole, if one was."""
    whole: bool
    outcome: Outcome
    tally: Tally | None


def sight(
    line: str, cwd: str, root: str, checks: Sequence[Check], output: str, status: int | None, dialect: str = ""
) -> list[Sighting]:
    return sight_in(parsed(line, dialect), cwd, root, checks, output, status)


def sight_in(
    commands: list[Command], cwd: str, root: str, checks: Sequence[Check], output: str, status: int | None
) -> list[Sighting]:
    cwd = _starting_folder(commands, cwd)
    steps = [step for command in commands for step in steps_of(command, cwd)]
    runs = list(_runs(steps, os.path.realpath(root), checks)) if steps else []
    if not runs:
        return []
    from nosayso.checks.hearing import Hearing

    hearing = Hearing(commands, runs, output, status)
    checking = {id(step) for run in runs for step in run.steps if not _has(step.call, table()["options"]["rewrite"])}
    spared = {id(step.command) for step in steps} - {id(step.command) for step in steps if id(step) not in checking}
    places = {id(command): place for place, command in enumerate(commands)}
    last_write = max((places[id(c)] for c in commands if id(c) not in spared and _may_write(c)), default=0)
    return [
        Sighting(run.kind, run.check, run.whole, *hearing.of(run))
        if places[id(run.steps[-1].command)] >= last_write
        else Sighting(run.kind, run.check, run.whole, "unchecked", None)
        for run in runs
    ]


def _starting_folder(commands: list[Command], cwd: str) -> str:
    """An agent whose shell keeps its folder between calls reports the one that the line ended in."""
    moved = os.path.normpath(commands[-1].cwd or ".") if commands else "."
    has_moved = cwd.endswith(os.sep + moved) and not os.path.isdir(os.path.join(cwd, moved))
    return cwd.removesuffix(os.sep + moved) if has_moved else cwd


def _may_write(command: Command) -> bool:
    harmless = table()["sighting"]["harmless"]
    return not (command.program in harmless or " ".join(command.argv[:2]) in harmless or reads_only(command))


def _runs(steps: list[Step], root: str, checks: Sequence[Check]) -> Iterator[Run]:
    wanted = [(check, configured_steps(check.run, os.path.join(root, check.dir))) for check in checks]
    tops = {root, *(step.folder for _, theirs in wanted for step in theirs)}
    taken = 0
    for at, step in enumerate(steps):
        for check, theirs in wanted:
            ours = steps[at : at + len(theirs)]
            if len(ours) == len(theirs) > 0 and all(map(_covers, ours, theirs)):
                taken = max(taken, at + len(theirs))
                yield Run(check.kind, check.name, True, ours)
        if at >= taken and (step.folder + os.sep).startswith(root + os.sep) and (kind := _kind(step.call)):
            yield Run(kind, "", step.folder in tops and _is_unfiltered(step), [step])


def _kind(call: Call) -> str:
    """A program that is not a known runner goes by its name, or by that of the task that it is asked for."""
    runner = entry(call.runner)
    if _is_idle(call):
        return ""
    if runner and not runner.get("tasks"):
        return str(runner.get("kind", "tests"))
    if call.runner == "script" and not set(call.args).isdisjoint(table()["sighting"]["packaging"]):
        return ""
    name = " ".join(call.args) if call.runner else call.program
    words = set("".join(char if char.isalpha() else " " for char in name.lower()).split())
    return next((kind for kind, names in table()["sighting"]["names"].items() if not words.isdisjoint(names)), "")


def _is_idle(call: Call) -> bool:
    return _has(call, [*table()["options"]["idle"], *entry(call.runner).get("idle", ())])


def _has(call: Call, options: Sequence[str]) -> bool:
    return any(arg.partition("=")[0] in options for arg in call.args)


def _is_unfiltered(step: Step) -> bool:
    runner = entry(step.call.runner)
    everything = runner.get("everything", ".")
    return bool(runner) and not runner.get("wraps") and _arguments(step)[0] == _selection([everything])


def _covers(ours: Step, theirs: Step) -> bool:
    """Whether a step of the agent's did all that a step of a configured check does."""
    call, runner = ours.call, entry(ours.call.runner)
    if (call.runner, ours.folder) != (theirs.call.runner, theirs.folder) or _is_idle(call):
        return False
    if not ours.env.keys() >= theirs.env.keys() - {"PYTHONPATH"}:
        return False
    if not runner:
        return call == theirs.call
    if ("kind" in runner or "wraps" in runner) and call.program != theirs.call.program:
        return False
    (selected, options), (wanted, demanded) = _arguments(ours), _arguments(theirs)
    return selected == wanted and options >= demanded


def _arguments(step: Step) -> tuple[set[str], set[str]]:
    """What chooses the things to be checked, and the other options that may bear on the result."""
    runner, common = entry(step.call.runner), table()["options"]
    filters, valued = [*common["filters"], *runner.get("filters", ())], runner.get("valued", ())
    chosen = [f"{name}={step.env[name]}" for name in common["variables"] if name in step.env]
    options, args = set(), iter(step.call.args)
    for arg in args:
        name, equals, value = arg.partition("=")
        value = next(args, "") if name in valued and not equals else value
        if not arg.startswith("-"):
            chosen.append(arg.removeprefix(step.folder + os.sep) if arg != step.folder else ".")
        elif name in filters or (name not in valued and name[:2] in filters) or (equals and name in common["places"]):
            chosen.append(f"{name}={value}")
        elif name not in common["cosmetic"] and name.strip("-vqxs"):
            options.add(f"{name}={value}")
    return _selection(chosen), options


def _selection(words: Sequence[str]) -> set[str]:
    return {word.replace("\\", "/").removeprefix("./").rstrip("/") for word in words} - {".", ""}
