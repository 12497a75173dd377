"""Toward a number. A step is kept if it leaves the measure alone, passes the gate, and gives a better number."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from nosayso.checks import console, environment, venvs
from nosayso.checks.plan import plan
from nosayso.checks.site import Site
from nosayso.kernel import packs, process
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.redact import redact
from nosayso.loop import judge
from nosayso.loop.job import Brief, Ending, Trial
from nosayso.loop.journal import Goal, Loop
from nosayso.loop.measure import number_in, protected
from nosayso.loop.worktree import Worktree

PROMPT = """\
{text}

The measure is the number that `{measure}` prints. It is {best:g} now, and {direction} is better{target}.
Make one change that improves it. The change is kept only if the project's checks pass and the number improves.
{limits}"""


class GoalJob:
    def __init__(self, worktree: Worktree, goal: Goal) -> None:
        self.worktree, self.goal = worktree, goal
        self.protected = protected(goal, worktree.project.root)

    def begin(self, loop: Loop) -> Loop:
        if loop.baseline is not None:
            return loop
        try:
            return loop.replace(baseline=self._measure(loop, ()))
        except Problem as problem:
            raise Problem(f"in a fresh checkout, {problem}. Commit what it needs, or give --setup.") from None

    def next(self, loop: Loop, answers: Mapping[str, str]) -> Brief | Ending:
        goal, best = self.goal, loop.best or 0
        if goal.target is not None and self._gain(goal.target, best) >= 0:
            return Ending("the target is reached", reached=True)
        if len(loop.fruitless) >= loop.budget.patience:
            return Ending(f"no progress in {plural(len(loop.fruitless), 'step')}")
        limits = [f"Change only {', '.join(goal.edit)}."] * bool(goal.edit)
        limits += [f"Leave the measure alone: {', '.join(self.protected)}."] * bool(self.protected)
        prompt = PROMPT.format(
            text=goal.text,
            measure=goal.measure,
            best=best,
            direction="lower" if goal.lower else "higher",
            target="" if goal.target is None else f". The target is {goal.target:g}",
            limits=" ".join(limits),
        )
        fixed = [*self.protected, *packs.load("measures")["always"]]
        return Brief(one_line(goal.text, 60), prompt, [*(goal.edit or ["*"]), *(f"!{pattern}" for pattern in fixed)])

    def judge(self, loop: Loop, said: str, enter: Sequence[str]) -> Trial:
        added = self.worktree.git.fields("diff-index", "--cached", "-z", "--name-only", "--diff-filter=A", loop.tip)
        if shadow := next(filter(self._shadows, added), ""):
            return Trial(False, f"{shadow} would stand in for a module of Python's own")
        if objection := judge.objection(self.worktree.project.root, enter, "gate", loop.tip):
            return Trial(False, objection)
        self.worktree.restore()  # The checks ran the agent's code, which may have written to the measure.
        try:
            value, best = self._measure(loop, enter), loop.best or 0
        except Problem as problem:
            return Trial(False, str(problem))
        is_better = self._gain(best, value) > self.goal.margin
        return Trial(is_better, f"{best:g} → {value:g}{'' if is_better else ' is no gain'}", value)

    def question(self, loop: Loop, asked: str) -> str:
        return asked

    def _gain(self, old: float, new: float) -> float:
        return old - new if self.goal.lower else new - old

    def _shadows(self, path: str) -> bool:
        """A new `time.py` beside a script is what the script imports."""
        file = PurePosixPath(path)
        module = file.parent if file.name == "__init__.py" else file
        in_package = Path(self.worktree.project.top, module.parent, "__init__.py").exists()
        return file.suffix == ".py" and module.stem in sys.stdlib_module_names and not in_package

    def _measure(self, loop: Loop, enter: Sequence[str]) -> float:
        line, root = self.goal.measure, self.worktree.project.root
        with tempfile.TemporaryDirectory(prefix="nosayso-", ignore_cleanup_errors=True) as scratch:
            site = Site(root, "", scratch=os.path.realpath(scratch))
            env = environment.variables(site, plan(Check("", ""), root), site.scratch, venvs.own(site))
            status, output = process.run(line, root, env, 60 * loop.budget.step_minutes, enter, thorough=True)
        output = console.plain(output).strip()
        # `grep -c` ends with 1 when it has counted none.
        if (value := number_in(output)) is not None and (status == 0 or (status, output) == (1, "0")):
            return value
        cause = "took too long" if status is None else "failed" if status else "printed no number"
        last = one_line(redact(output.rpartition("\n")[2]))
        raise Problem(f"`{one_line(line, 80)}` {cause}{f' ({last})' if last else ''}")
