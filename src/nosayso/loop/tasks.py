"""Through a flow. The loop, and never the agent, asks the flow to close each step."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from nosayso.flow import steering, store
from nosayso.flow.run import Run
from nosayso.flow.waypoint import waypoint
from nosayso.kernel.finding import one_line, plural
from nosayso.loop import judge
from nosayso.loop.job import Brief, Ending, Trial
from nosayso.loop.journal import Loop
from nosayso.loop.models import one_tier_lower
from nosayso.loop.worktree import Worktree

PAPERS = (".nosayso", "openspec")
"""Where a flow keeps its records, its lessons and its specs."""
RULES = """\
Run no `nosayso flow` command: the loop does that.
If earlier work has done this, a test changes on purpose or no test can show it, say why in a line `NOTE: ...`."""
_NOTED = re.compile(r"(?m)^\W{0,4}NOTE\W{0,3}:[\s*]*(.+)")


class FlowJob:
    def __init__(self, worktree: Worktree) -> None:
        self.worktree, self.project = worktree, worktree.project

    def begin(self, loop: Loop) -> Loop:
        return loop

    def next(self, loop: Loop, answers: Mapping[str, str]) -> Brief | Ending:
        if store.named(self.project, loop.flow).has_ended:
            return Ending("the flow is finished", reached=True)
        run = self._answered(answers)
        if not (step := run.step):
            return Ending("all that is left waits for your answer")
        if len(loop.fruitless) >= 2 * loop.budget.patience:
            return Ending(f"no progress in {plural(len(loop.fruitless), 'step')}")
        point = waypoint(run)
        parts = (point.headline, point.instruction, point.pack, RULES)
        # The guard holds a task to its own files. An agent that could change the plan could change its own check.
        scope = ["*", *([f"!/{run.task_file}"] if run.flow.plan else [])]
        tier = one_tier_lower(step.stage.tier) if run.flow.start["size"] == "small" else step.stage.tier
        return Brief(one_line(point.headline, 200), "\n".join(filter(None, parts)), scope, tier)

    def judge(self, loop: Loop, said: str, enter: Sequence[str]) -> Trial:
        """A note excuses some faults, so an ordinary closing message must not count as one."""
        note = one_line(" ".join(_NOTED.findall(said)), 2000)
        if objection := judge.objection(self.project.root, enter, "flow", note):
            return Trial(False, objection.replace("--note WHY", "`NOTE: WHY`"))
        self.worktree.stage_under(PAPERS)
        return Trial(True, f"its checks pass, with the note: {note}" if note else "its checks pass")

    def question(self, loop: Loop, asked: str) -> str:
        """A step that keeps failing is set aside too, so that the other tasks get their turn."""
        last = loop.steps[-1]
        tries = [step for step in loop.fruitless if step.about == last.about and step.result == "dropped"]
        if not asked and len(tries) >= loop.budget.patience:
            asked = one_line(f"How should {last.about} go on? It was dropped {len(tries)} times: {last.why}", 380)
        if asked:
            steering.ask(self.project, asked)
            self.worktree.stage_under(PAPERS)
        return asked

    def _answered(self, answers: Mapping[str, str]) -> Run:
        questions = Run.required(self.project).flow.questions
        for number, question in reversed(list(enumerate(questions, 1))):
            if answer := answers.get(question["text"]):
                steering.answer(self.project, answer, number)
                self.worktree.stage_under(PAPERS)
        return Run.required(self.project)
