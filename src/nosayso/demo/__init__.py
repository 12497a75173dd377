"""A scripted agent on a scratch project. Only the agent is pretend: the hooks, git and the tests are real."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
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


def play() -> Iterator[Line]:
    """The lines of `packs/demo.toml`, with nosayso's real answers between them."""
    script = packs.parse(packs.path("demo"))
    with tempfile.TemporaryDirectory(prefix="nosayso-demo-", ignore_cleanup_errors=True) as folder:
        stage = Stage(Path(folder), script["files"])
        for step in script["steps"]:
            line, (refusal, receipt) = _act(stage, step)
            yield line
            if refusal or receipt:
                yield Line("nosayso", refusal or receipt, refused=bool(refusal))
            if bool(refusal) != step.get("refused", False) or "nosayso ?" in receipt:
                raise Problem("the demo did not go as it should. That is a bug, or this machine lacks something above.")


def _act(stage: Stage, step: Json) -> tuple[Line, tuple[str, str]]:
    if "prompt" in step:
        return Line("person", step["prompt"]), stage.fire("UserPromptSubmit", prompt=step["prompt"])
    if "edit" in step:
        line = Line("agent", f"(edits {step['edit']}: {step['new'].splitlines()[0].strip()})")
        return line, stage.edit(step["edit"], step["old"], step["new"])
    return Line("agent", step["say"]), stage.fire("Stop", last_assistant_message=step["say"])
