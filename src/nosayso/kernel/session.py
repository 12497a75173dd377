"""What a module is given along with an event."""

from __future__ import annotations

from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nosayso.kernel.check import Sandbox
    from nosayso.kernel.ledger import Ledger
    from nosayso.kernel.policy import Policy
    from nosayso.kernel.project import Project


class Session(Record):
    project: Project
    policy: Policy
    ledger: Ledger
    sandbox: Callable[[], Sandbox | None]
    """Finds out what confines the agent's commands, which takes a moment."""
    refused: bool = False
    """An earlier module has stopped this call, and nobody can let it through."""
