"""What came of one run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from support.rig.steps import Json, Step


@dataclass(frozen=True)
class Request:
    path: str
    body: Json
    scripted: bool  # False for side requests: titles, summaries, token counts.

    @property
    def text(self) -> str:
        """Every string in the body, unescaped."""
        return "\n".join(strings(self.body))


@dataclass(frozen=True)
class Result:
    exit_status: int | None  # None: killed at the time limit.
    stdout: str
    stderr: str
    requests: list[Request]
    unplayed: list[Step]
    overran: bool
    seconds: float

    @property
    def turns(self) -> list[Request]:
        """The requests that were answered from the script."""
        return [request for request in self.requests if request.scripted]

    @property
    def played_out(self) -> bool:
        """The agent asked for each step, asked for no more, and ended well."""
        return self.exit_status == 0 and not self.unplayed and not self.overran

    def model_saw(self, text: str) -> bool:
        return any(text in request.text for request in self.turns)


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
