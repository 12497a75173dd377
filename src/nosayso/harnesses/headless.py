"""Runs an installed agent for one turn with nobody at the keyboard. Each harness has a `Driver` for it."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from nosayso import harnesses
from nosayso.harnesses import listing, setup
from nosayso.harnesses.transcript import MISSHAPEN
from nosayso.harnesses.transcript_rows import decoded
from nosayso.kernel import process
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.redact import redact

MODEL = re.compile(r"\w[\w.:/@=,\[\]-]*")
"""On Windows most agents are batch files, whose arguments cmd.exe reads again."""
EFFORTS = ("low", "medium", "high")
"""How long a model may think, in the words that every agent with such a switch takes."""


@dataclass
class Answer:
    text: str = ""
    """The closing message."""
    model: str = ""
    session: str = ""
    tokens: int | None = None
    """In and out, cached ones included."""
    cost: float | None = None
    """In dollars, where the agent tells it."""
    error: str = ""
    """Why the turn did not end well. What was spent until then is still told."""
    timed_out: bool = False


@dataclass(frozen=True)
class Launch:
    arguments: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    effort: str = ""
    """The argument that sets one of the `EFFORTS`, up to that word. Empty if the agent has none."""


class Driver(Protocol):
    def launch(self, read_only: bool, shell: bool) -> Launch:
        """Has the agent read its prompt from standard input, and print a JSON object a line."""

    def hear(self, row: Json, answer: Answer) -> None:
        """Adds what one such object tells."""


def drivers() -> dict[str, Driver]:
    return harnesses.parts("headless", "launch")


def installed() -> list[str]:
    return [agent for agent in drivers() if process.which(setup.load(agent).program)]


def run(
    agent: str,
    prompt: str,
    folder: str,
    *,
    read_only: bool = True,
    shell: bool = False,
    model: str = "",
    effort: str = "",
    seconds: float = 600,
) -> Answer:
    """One turn in a new session. The agent trusts `folder` for that turn, so it must be one that the person trusts.

    Unless `read_only`, it may edit files there. It then runs the commands that its own settings allow, or with `shell`
    any, and its hooks see each. A turn that fails or runs out of time is an answer with an `error`.
    """
    program = _program(agent)
    if model and not MODEL.fullmatch(model):
        raise Problem(f"{model!r} is not the name of a model.")
    driver = drivers()[agent]
    launch = driver.launch(read_only, shell and not read_only)
    command = [program, *launch.arguments, *(("--model", model) if model else ())]
    command += [launch.effort + effort] if launch.effort and effort else []
    env = {**os.environ, **launch.environment, "PWD": folder, harnesses.READ_ONLY: "1" if read_only else ""}
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(prompt.encode(errors="replace"))
        given.seek(0)
        try:
            status, output = process.call(command, folder, env, seconds, True, given, errors)
        except OSError as error:
            raise Problem(f"{program} cannot be started: {error.strerror}. Install it again.") from error
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - 4096))
        complaint = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
    answer = Answer(timed_out=status is None)
    for row in _rows(output):
        with suppress(*MISSHAPEN):
            driver.hear(row, answer)
    if answer.timed_out:
        answer.error = f"no answer in {seconds:.0f} s"
    elif status or not answer.text:
        answer.error = answer.error or complaint or f"it said nothing, and ended with status {status}"
    answer.error = redact(" ".join(answer.error.split()))[:300]
    answer.model = answer.model or next(iter(listing.models_of(agent, answer.session)), model)
    return answer


def _program(agent: str) -> str:
    if agent not in drivers():
        raise Problem(f"there is no agent {agent!r}. Choose from {', '.join(drivers())}.")
    described = setup.load(agent)
    if not (program := process.which(described.program)):
        raise Problem(f"{described.title} is not installed: `{described.program}` is not on PATH.")
    return os.path.abspath(program)


def _rows(output: str) -> Iterator[Json]:
    return filter(None, (decoded(line.encode()) for line in output.split("\n") if line.startswith("{")))
