"""The person's off switch. Work done meanwhile is judged at the first stop after it."""

from __future__ import annotations

import time

from nosayso.kernel import clock, state
from nosayso.kernel.ledger import PERSON, Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.project import Project


def pause(project: Project, seconds: float, why: str) -> None:
    """Zero seconds end a pause."""
    Ledger.of(project, PERSON).append("pause", {"seconds": seconds, "text": why})
    state.save(project.state("pause.json"), {"since": time.time(), "seconds": seconds, "reason": why})


def reason(project: Project) -> str:
    """Says so if the gate is paused."""
    paused = state.load(project.state("pause.json"))
    if not paused.get("seconds") or clock.age(paused["since"]) >= paused["seconds"]:
        return ""
    until = time.strftime("%a %H:%M", time.localtime(paused["since"] + paused["seconds"]))
    return f"paused until {until}" + (f" ({paused['reason']})" if paused["reason"] else "")
