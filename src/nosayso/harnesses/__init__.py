"""A harness is the only code that knows one agent's formats."""

from __future__ import annotations

from nosayso.kernel import plugins
from nosayso.kernel.errors import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from nosayso.kernel.check import Sandbox
    from nosayso.kernel.event import Event
    from nosayso.kernel.lean import Json

    class Harness(Protocol):
        """A package with these functions. What `init` and `doctor` need is in its `setup` module."""

        def event(self, payload: Json, now: float) -> Event | None:
            """What a hook was told, or None if it is of no concern."""

        def reply(self, event: Event, block: str, advice: str, receipt: str, ask: bool = False) -> Json:
            """Refuses with `block`, tells the model `advice` and shows the person `receipt`, each if not empty.

            With `ask`, which is only for an attended call, `block` is put to the person instead.
            """

        def started_in(self) -> str:
            """The folder that the agent was started in."""

        def sandbox(self, event: Event) -> Sandbox | None:
            """What confines the commands of the agent that sent this stop."""


BUILT_IN = {
    name: f"nosayso.harnesses.{name}" for name in ("claude", "codex", "gemini", "copilot", "opencode", "cursor")
}
ADVISED_LATE = ("gemini", "cursor")
"""These let a model be advised with a call's result, but not before the call."""
DEAF_AT_PROMPT = ("cursor",)
"""These pass no advice to the model along with a prompt."""
READ_ONLY = "NOSAYSO_READ_ONLY"
"""Set for an agent that we start only to read, such as a judge."""
LOOP = "NOSAYSO_LOOP"
"""Set for an agent that `nosayso loop` has started."""


def notice(agent: str, text: str) -> Json:
    """The reply that only shows the person a line. It needs no harness, so it also serves when that cannot be had."""
    if agent == "cursor":  # It has no such reply, and blocks a call on one that it does not know.
        return {}
    return {"type": "progress", "message": text} if agent == "copilot" else {"systemMessage": text}


def known() -> dict[str, str]:
    return plugins.registry("harnesses", BUILT_IN)


def load(name: str) -> Harness:
    module = BUILT_IN.get(name) or known().get(name)
    if not module:
        raise Problem(f"the hook names no agent that this nosayso knows ({name!r}). Run `nosayso repair`.")
    harness: Harness = plugins.imported(module)
    return harness
