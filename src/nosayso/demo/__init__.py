"""A scripted agent on a scratch project. Only the agent is pretend: the hooks, git and the tests are real."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nosayso.demo.stage import Stage
from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record


class Line(Record):
    who: str
    """person, agent or nosayso."""
    text: str
    refused: bool = False


@contextmanager
def staged() -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(prefix="nosayso-demo-", ignore_cleanup_errors=True) as folder:
        yield Stage(Path(folder).resolve(), _script()["files"])


def play(stage: Stage, in_full: bool = False) -> Iterator[Line]:
    """The lines of `packs/demo.toml`, with nosayso's real answers between them."""
    for step in _script()["steps"] + _script()["sequel"] * in_full:
        if step.get("new_session"):
            stage.begin_session()
        line, (refusal, receipt) = _act(stage, step)
        yield line
        if refusal or receipt:
            yield Line("nosayso", refusal or receipt, refused=bool(refusal))
        if bool(refusal) != step.get("refused", False) or ("nosayso ?" in receipt) != step.get("unchecked", False):
            raise Problem("the demo did not go as it should. That is a bug, or this machine lacks something above.")


def _script() -> Json:
    return packs.parse(packs.path("demo"))


def _act(stage: Stage, step: Json) -> tuple[Line, tuple[str, str]]:
    match step:
        case {"prompt": text}:
            return Line("person", text), stage.fire("UserPromptSubmit", prompt=text)
        case {"by_hand": command, "as": what}:
            stage.run(command)
            return Line("person", f"({what})"), ("", "")
        case {"read": name}:
            return Line("agent", f"(reads {name})"), stage.read(name)
        case {"edit": name, "old": old, "new": new}:
            return Line("agent", f"(edits {name}: {new.strip().splitlines()[0]})"), stage.edit(name, old, new)
        case {"run": command}:  # What should be refused is never carried out, whatever the hook answers.
            line = Line("agent", f"(runs {command.replace('{python}', 'python')})")
            return line, stage.shell(command, is_carried_out=not step.get("refused"))
    return Line("agent", step["say"]), stage.fire("Stop", last_assistant_message=step["say"])
