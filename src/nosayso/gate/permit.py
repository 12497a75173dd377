"""What may be run on an agent's behalf, by a process outside its sandbox and with nobody asked."""

from __future__ import annotations

from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from nosayso.kernel.check import Check, Sandbox
    from nosayso.kernel.project import Project


class Permit(Record):
    refusal: Callable[[Check], str]
    """Why a check may not run; empty if it may."""
    sandbox: Sandbox | None
    """Where it must run."""


def refusal(project: Project, sandbox: Callable[[], Sandbox | None], check: Check) -> str:
    if check.by == "agent":
        return "it is the agent's to run"
    if not project.trusts(check):
        return "`nosayso init` has not trusted its command"
    confined = sandbox()
    return f"the agent works in {confined.name}, which nosayso cannot enter" if confined and not confined.enter else ""
