"""What a correction forbids, where the agent had just done that very thing. Only then can it become a rule."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from nosayso.kernel.lean import Json
from nosayso.learn.reflect.quoting import short
from nosayso.learn.reflect.story import Step, pack
from nosayso.learn.rule_text import running


def broken(sentence: str, work: Sequence[Step]) -> Json:
    """The subject and the conditions of a rule, with the deed as its example. Empty if there is none."""
    if re.search(pack("prompts")["condition"], sentence):
        return {}
    clauses = re.split(pack("prompts")["forbids"], sentence)[1:]
    for clause in (re.split(pack("prompts")["until"], clause)[0] for clause in clauses):
        words = [word.strip("'\":") for word in clause.split()]
        named = [word for word in words if word.lower() not in pack("prompts")["idle"].split()]
        for step in reversed(work if named else ()):
            if ban := next(_paths(words, named, step), None) or next(_commands(named, step), None):
                return ban
    return {}


def _commands(named: list[str], step: Step) -> Iterator[Json]:
    """Every word of the ban must be in the command: "do not push to main" does not forbid all pushing."""
    for command in step.commands:
        spelling = {word.lstrip("-"): str(word) for word in reversed((command.program, *command.argv[1:]))}
        found = [spelling.get(word.lstrip("-"), "") for word in named]
        if all(found) and not {*found}.isdisjoint((command.program, *command.argv[1:2], *_options(command.argv))):
            args = [word for word in found if word != command.program]
            when, name = running(command.program, args), " ".join((command.program, *args))
            yield {"on": "command", "when": when, "name": name, "example": short(step.event.text, 300)}


def _options(argv: Sequence[str]) -> list[str]:
    return [arg for arg in argv if arg.startswith("-")]


def _paths(words: list[str], named: list[str], step: Step) -> Iterator[Json]:
    if len(named) > 1 or not re.search(pack("prompts")["edits"], " ".join(words)):
        return
    part = named[0].removeprefix("./").rstrip("*").strip("/")
    for path in step.event.paths if step.event.action == "write" else ():
        inside = step.relative(path).lstrip("/")
        if f"/{part}/" in f"/{inside}/":
            glob = ("**/" if "/" in part else "") + part + ("" if inside.endswith(part) else "/")
            yield {"on": "path", "when": {"path": {"glob": glob}, "action": "write"}, "name": part, "example": inside}
