"""Plants faults in a scratch copy of a project, and sees whether the project's own set-up catches each.

ground   the copy, with the project's hook command, config and trust, and a state folder of its own
victims  which of the project's tests to spoil, and how
faults   the faults
"""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.drill import faults
from nosayso.drill.faults import Trial
from nosayso.drill.ground import scratch_ground
from nosayso.install.health import Health
from nosayso.kernel.project import Project

__all__ = ["Trial", "run"]


def run(project: Project, health: Health) -> Iterator[Trial]:
    """One trial for each fault, and for a failing test one for each check that runs tests."""
    active = [hooks.site for hooks in health.hooks if not hooks.faults]
    if not active:
        yield from (Trial(name, False, "no agent's hooks are active") for name in faults.ALL)
        return
    with scratch_ground(project, active[0].scope) as ground:
        for name, plant in faults.ALL.items():
            yield from (Trial(name, *outcome) for outcome in plant(ground))
