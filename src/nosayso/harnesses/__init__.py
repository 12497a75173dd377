"""A harness is the only code that knows one agent's formats."""

from __future__ import annotations

import os

from nosayso.kernel import plugins, state
from nosayso.kernel.errors import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from nosayso.kernel.check import Sandbox
    from nosayso.kernel.event import Event
    from nosayso.kernel.lean import Json

    class Harness(Protocol):
        """A module with these functions. It may list as `DEAF_AT` the kinds of event at which no advice gets through.

        `SETUP` adds `init` and `doctor`, `READER` adds `usage` and `reflect`, and a `Driver`'s functions add `review`
        and `loop`. A package keeps these out of its hooks' way, in the modules `setup`, `transcript` and `headless`.
        """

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


READ_ONLY = "NOSAYSO_READ_ONLY"
"""Set for an agent that we start only to read, such as a judge."""
LOOP = "NOSAYSO_LOOP"
"""Set for an agent that `nosayso loop` has started."""


def notice(agent: str, text: str) -> Json:
    """The reply that only shows the person a line. It needs no harness, so it also serves when that cannot be had."""
    if agent == "cursor":  # It has no such reply, and blocks a call on one that it does not know.
        return {}
    return {"type": "progress", "message": text} if agent == "copilot" else {"systemMessage": text}


_built_in: dict[str, str] = {}


def known() -> dict[str, str]:
    """Import paths by name: the harnesses in this folder, and then those of outside packages."""
    if not _built_in:
        folder = os.path.dirname(__file__)
        names = [name.removesuffix(".py") for name in sorted(os.listdir(folder)) if _is_harness(folder, name)]
        _built_in.update({name: f"{__name__}.{name}" for name in names})
    return plugins.registry("harnesses", _built_in)


def _is_harness(folder: str, name: str) -> bool:
    """Told by its text, since the modules that harnesses share are slow to import."""
    file = os.path.join(folder, name) if name.endswith(".py") else os.path.join(folder, name, "__init__.py")
    return name[0].isalpha() and b"started_in" in (state.read(file) or b"")


def load(name: str) -> Harness:
    """A hook finds one of this folder's without listing them."""
    try:
        harness: Harness = plugins.imported(f"{__name__}.{name}")
        if hasattr(harness, "started_in"):
            return harness
    except ModuleNotFoundError:
        pass
    if not (module := known().get(name)):
        raise Problem(f"the hook names no agent that this nosayso knows ({name!r}). Run `nosayso repair`.")
    outside: Harness = plugins.imported(module)
    return outside


def parts(part: str, name: str) -> dict[str, Any]:
    """By agent, the module that defines this name: in a package the module `part`, and else the harness itself."""
    found = {}
    for agent, path in known().items():
        try:
            module = plugins.imported(path)
            module = plugins.imported(f"{path}.{part}") if hasattr(module, "__path__") else module
        except ModuleNotFoundError:  # It has no such part, or its outside package is gone.
            continue
        if hasattr(module, name):
            found[agent] = module
    return found


def can_advise(agent: str, kind: str) -> bool:
    """Whether advice that is given at this kind of event reaches the model."""
    return kind not in getattr(load(agent), "DEAF_AT", ())
