"""Drives a headless agent step by step, in a worktree of its own, and keeps only the steps that are shown to help.

journal   what was asked for and what has been tried, which outlives a kill
worktree  where the agent works, and its branch
starting  what must hold first
driver    the loop itself, for any `job`
goal      the job of improving a number, which `measure` reads
tasks     the job of finishing a flow
models    which model takes a step
judge     the gate, in a process that can enter the agent's sandbox
report    how a loop reads

As a hook module it notes what confines a loop's agent, which only a hook can find out.
"""

from __future__ import annotations

import os

from nosayso import harnesses
from nosayso.kernel import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session

CONFINEMENT = "confinement"
"""In the folder of each run that a loop has started, once it has come to a stop."""


def handle(event: Event, session: Session) -> None:
    if os.environ.get(harnesses.LOOP) and not event.actor:
        state.save(os.path.join(session.ledger.folder, CONFINEMENT), {"sandbox": session.sandbox()})
