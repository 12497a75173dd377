"""One run as a page shows it, for the Workbench and for the file that `log --html` writes."""

from __future__ import annotations

import shlex

from msgspec import Struct

from nosayso.kernel import policy
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.log import entries, lanes
from nosayso.log.index import Summary
from nosayso.log.story import Step, steps
from nosayso.workbench.run import overview, turns
from nosayso.workbench.run.overview import Overview
from nosayso.workbench.run.turns import Turn

ADVICE = {
    "blocked": ("The agent was sent back, and did not finish. Judge the tree as it is now.", "nosayso check"),
    "failed": ("The turn ended with findings still open. See what is left to do.", "nosayso handoff {}"),
    "unchecked": ("Nothing vouches for the latest work. Judge the tree as it is now.", "nosayso check"),
    "passed": ("The last stop passed. Export its receipt for other people.", "nosayso attest {}"),
    "damaged": ("A damaged record vouches for nothing. List its faults.", "nosayso verify {}"),
}
"""By a run's standing, what to do next."""


class Phase(Struct):
    name: str
    step: Step | None
    why_not: str


class Run(Struct):
    summary: Summary
    overview: Overview
    phases: list[Phase]
    pending: str
    """Why the completion lane has no marker, if it has none."""


class Telling:
    """A whole ledger, of which only the turns that are shown need be set out."""

    def __init__(self, project: Project, ledger: Ledger) -> None:
        self._entries, offset = entries.read(ledger)
        story = steps(project, self._entries)
        reached = lanes.checkpoints(story)
        self.pages = turns.paged(story)
        self.run = Run(
            Summary(ledger.name, ledger.folder).after(self._entries, offset),
            overview.of(self.pages, [step.seq for step in reached.values() if step]),
            [Phase(name, step, lanes.PHASES[name][1]) for name, step in reached.items()],
            lanes.completion(story, policy.load(project).settings["flow"]["postflight"])["reason"],
        )

    def turns(self, page: int) -> list[Turn]:
        """Pages count from 1."""
        by_seq = {entry.seq: entry for entry in self._entries if entry.kind in turns.JUDGING}
        return [turns.set_out(part, by_seq) for part in self.pages[page - 1]]


def advice(standing: str, run: str) -> tuple[str, str]:
    why, command = ADVICE.get(standing, ("", ""))
    return why, command.format(shlex.quote(run))
