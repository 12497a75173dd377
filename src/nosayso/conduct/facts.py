"""What one event says by itself. A field that takes work is worked out only if a rule asks for it."""

from __future__ import annotations

import os

from nosayso.kernel.rule import Fact
from nosayso.kernel.tokens import weight

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, Protocol

    from nosayso.checks.sighting import Sighting
    from nosayso.gate.claims import Reading
    from nosayso.guard.effect import Effect
    from nosayso.guard.line import Line
    from nosayso.kernel.check import Check
    from nosayso.kernel.event import Event
    from nosayso.kernel.lean import Json
    from nosayso.kernel.project import Project
    from nosayso.kernel.shell import Command

    class World(Protocol):
        """What lies outside the events. A method raises `Unknown` if it cannot tell."""

        project: Project
        checks: list[Check]

        def exists(self, path: str) -> bool: ...

        def context(self, event: Event) -> int: ...

        def git(self) -> Json: ...

        def objection(self, text: str) -> str: ...


ACTIONS = dict.fromkeys(("write", "overwrite", "delete", "move"), "write") | {"show": "read"}
BODY_OPTIONS = ("--body", "-b", "--notes", "--comment", "--description")
BODY_FILE_OPTIONS = ("--body-file", "--notes-file", "-F", "--input")
UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


class Unknown(Exception):
    """A rule needs a fact that cannot be had, as that of a repository in a transcript."""


class Fields(dict):  # type: ignore[type-arg]
    """`rest` works out the fields that are not given. Without it they are unknown."""

    def __init__(self, rest: Callable[[str], Any] | None = None, /, **given: Any) -> None:
        super().__init__(given)
        self.rest = rest

    def __missing__(self, field: str) -> Any:
        if not self.rest:
            raise Unknown(field)
        self[field] = self.rest(field)
        return self[field]


def facts_of(subject: str, event: Event, world: World) -> list[Fact]:
    return [Fact(subject, values) for values in SUBJECTS[subject](event, world)]


def _commands(event: Event, world: World) -> Iterator[Fields]:
    from nosayso import guard

    line = guard.read(event, world.project).line if event.action in ("shell", "mcp") else None
    for command in line.commands if line else ():
        if line and command.argv:
            yield _command(event, line, command, world)


def _command(event: Event, line: Line, command: Command, world: World) -> Fields:
    def rest(field: str) -> Any:
        if field == "seconds":
            return sum(map(_seconds, command.argv[1:])) if command.program == "sleep" else 0
        body = _body(line, command)
        if field == "objection":
            return world.objection(body) if body else ""
        return body is None if field == "unread" else body or ""

    words = {"text": " ".join(command.argv), "program": command.program, "args": command.argv[1:]}
    return Fields(rest, **words, line=line.text, background=event.background)


def _seconds(word: str) -> int:
    number = word.rstrip("".join(UNITS))
    return (
        int(float(number) * UNITS.get(word[-1], 1))
        if number.replace(".", "", 1).isdecimal() and len(number) < 12
        else 0
    )


def _body(line: Line, command: Command) -> str | None:
    from nosayso.kernel.shell.command import UNKNOWN

    for word, following in zip(command.argv, (*command.argv[1:], ""), strict=True):
        option, _, value = word.partition("=")
        value = value or following
        if (option in BODY_FILE_OPTIONS and "=" not in value) or (option == "body" and value[:1] == "@"):
            name = value.removeprefix("@")
            path = line.path(command, name)
            return (line.input(command) if name == "-" else path and line.content(path)) or None
        if option in BODY_OPTIONS or word.startswith("body="):
            return None if value.startswith(UNKNOWN) else str(value)
    return ""


def _effects(event: Event, world: World) -> Iterator[tuple[Effect, str]]:
    from nosayso import guard

    for effect in guard.read(event, world.project).effects:
        if effect.kind in ACTIONS:
            yield from ((effect, path) for path in effect.paths)


def _paths(event: Event, world: World) -> Iterator[Fields]:
    for effect, path in _effects(event, world):
        name = world.project.relative(path)
        values = {"path": name or path.replace(os.sep, "/"), "action": ACTIONS[effect.kind], "outside": name is None}
        yield Fields(**values, tool=event.tool, new=effect.kind == "overwrite" and not world.exists(path))


def _lines(event: Event, world: World) -> Iterator[Fields]:
    kept = {line for edit in event.edits for line in edit.removed.splitlines()}
    for effect, path in _effects(event, world):
        if effect.text and effect.kind != "show":
            text = "\n".join(line for line in effect.text.splitlines() if line not in kept)
            yield Fields(text=text, path=world.project.relative(path) or path.replace(os.sep, "/"))


def _call(event: Event, _: World) -> Iterator[Fields]:
    yield Fields(text=event.text, tool=event.tool, action=event.action)


def _result(event: Event, world: World) -> Iterator[Fields]:
    def rest(field: str) -> Any:
        if field == "error":
            from nosayso.conduct.signs import error_of

            return error_of(event.output) if event.status else ""
        return [run.kind for run in runs_in(event, world) if field == "ran" or run.outcome == "passed"]

    values = {"text": event.text, "tool": event.tool, "action": event.action, "background": event.background}
    output = event.output if event.action == "shell" or event.status else ""  # Only transcripts have the others'.
    shown = {"output": output, "tokens": weight(output), "empty": not output.strip()}
    yield Fields(rest, **values, **shown, failed=bool(event.status))


def runs_in(result: Event, world: World) -> list[Sighting]:
    from nosayso.checks.sighting import sight

    if result.action != "shell" or result.background:
        return []
    line, root = result.text, world.project.root
    return sight(line, result.cwd, root, world.checks, result.output, result.status, result.dialect)


def _prompt(event: Event, world: World) -> Iterator[Fields]:
    def rest(field: str) -> Any:
        if field == "context":
            return world.context(event)
        from nosayso.conduct import signs

        if field in ("gist", "demand"):
            return sorted(signs.gist(event.text if field == "gist" else rest("constraint")))
        if field == "constraint":
            return "".join(signs.constraints(event.text)[:1])
        return signs.is_impatient(event.text) if field == "impatient" else signs.own_words(event.text)

    if event.human:
        yield Fields(rest, text=event.text)


def _reply(event: Event, world: World) -> Iterator[Fields]:
    def rest(field: str) -> Any:
        if field == "context":
            return world.context(event)
        if field in ("prose", "words"):
            from nosayso.conduct.signs import unquoted

            return unquoted(event.text) if field == "prose" else len(fields["prose"].split())
        from nosayso.gate import claims

        fields.update(_told(claims.read(event.text)))
        return fields[field]

    fields = Fields(rest, text=event.text, background=event.background)
    yield fields


def _told(reading: Reading) -> Json:
    admits = bool(reading.admissions or reading.denied or reading.unfinished)
    return {"claims": [claim.kind for claim in reading.claims], "question": reading.question, "admits": admits}


def _git(_: Event, world: World) -> Iterator[Fields]:
    def rest(field: str) -> Any:
        fields.update(world.git())
        return fields[field]

    fields = Fields(rest)
    yield fields


SUBJECTS: dict[str, Callable[[Event, World], Iterator[Fields]]] = {
    "command": _commands,
    "path": _paths,
    "lines": _lines,
    "call": _call,
    "result": _result,
    "prompt": _prompt,
    "reply": _reply,
    "git": _git,
}
