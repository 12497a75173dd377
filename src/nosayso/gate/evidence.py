"""Gets each check's result on the present tree, by the cheapest way that can be trusted."""

from __future__ import annotations

import os
import time

from nosayso.checks.affected import quicker
from nosayso.checks.run import execute, selects
from nosayso.gate.past_runs import PastRuns
from nosayso.gate.runs import AgentRun, command_key
from nosayso.kernel import state
from nosayso.kernel.check import Case, Check, Result, Sandbox
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Record
from nosayso.work import mended

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Literal

    from nosayso.checks.scratch import Scratch
    from nosayso.gate.turn import Turn
    from nosayso.kernel.tree import Change

    Contents = Mapping[str, bytes]

FIRST_TRY = 2 / 3
"""The share of the time left that a check of unknown length may use, where something quicker could follow it."""
LEAST_TRY = 1 / 6
"""The share of the budget that is added, once, for checks of unknown length that a slow one has left no time."""
COPYING = 45
"""Seconds for which a stop waits on the scratch copy, unless its budget is longer."""
MOST_TESTS = 8
"""Test files for one changed file, when the whole suite is too slow."""


class Evidence(Record):
    check: Check
    result: Result
    source: Literal["run", "cache", "agent", "refused"] = "run"
    files: Sequence[str] = ()
    """The tests that the run was limited to."""
    left_out: str = ""
    """What was not run and why, if only a part was."""
    remark: str = ""
    """What the experiments showed of its new tests."""


class Examiner:
    """Runs a turn's checks within its budget, holding the repository's check lock from the first run to the last."""

    def __init__(self, turn: Turn) -> None:
        self.turn, self.root = turn, turn.workspace.project.root
        self.deadline = time.monotonic() + turn.policy.budget
        self._lock: state.Lock | None = None
        self._scratch: Scratch | None = None
        self._experiments: dict[object, Result] = {}

    def __enter__(self) -> Examiner:
        return self

    def __exit__(self, *_: object) -> None:
        if self._scratch:
            self._scratch.close()
        if self._lock:
            self._lock.__exit__()

    @property
    def left(self) -> float:
        return self.deadline - time.monotonic()

    def examine(self, checks: Sequence[Check]) -> list[Evidence]:
        """The quick ones go first, so that a slow one cannot starve them."""
        budget, found = self.turn.policy.budget, {}
        spare = budget * LEAST_TRY
        pasts = [PastRuns(self.turn, check) for check in checks]
        for past in sorted(pasts, key=lambda past: past.seconds or spare):
            if not past.seconds and spare and self.left < spare:
                self.deadline, spare = time.monotonic() + spare, 0
            found[past.check.name] = self._examine(past.check, past)
        whole = [name for name, one in found.items() if one.result.outcome == "passed" and not one.left_out]
        mended.note(self.turn.workspace.project, () if self.turn.aside else whole)
        self.deadline = time.monotonic() + budget  # For following up the failures.
        return [found[check.name] for check in checks]

    def run(self, check: Check, files: Sequence[str] = (), share: float = 1) -> Result:
        if self.turn.aside:
            return self._experiment(check, (), files, {})
        if reason := self.obstacle():
            return Result("unchecked", reason=reason)
        return execute(check, self.root, seconds=self.left * share, files=files, sandbox=self.sandbox())

    def run_without(
        self, evidence: Evidence, undone: Sequence[Change], files: Sequence[str] = (), contents: Contents | None = None
    ) -> Result:
        """A check's result in a copy of the tree, with some changes taken back and some files rewritten."""
        check, contents = evidence.check, contents or {}
        if undone and not contents and (cached := PastRuns(self.turn, check).pass_on(self.turn.tree.without(undone))):
            return cached
        files = files if selects(check, self.root) else ()
        key = (check.name, frozenset(change.path for change in undone), frozenset(contents.items()))
        for held_to in ((), tuple(files)):
            if (key, held_to) in self._experiments:
                return self._experiments[key, held_to]
        result = self._experiments[key, tuple(files)] = self._experiment(check, undone, files, contents)
        return result

    def _experiment(self, check: Check, undone: Sequence[Change], files: Sequence[str], contents: Contents) -> Result:
        from nosayso.checks.scratch import Scratch

        if reason := self.obstacle():
            return Result("unchecked", reason=reason)
        left, seconds = self.left, max(COPYING, self.turn.policy.budget)
        self._scratch = self._scratch or Scratch(self.turn.workspace, self.turn.tree.head, seconds)
        try:
            copy = self._scratch.show([*self.turn.aside, *undone], contents)
        except (Problem, OSError) as error:
            return Result("unchecked", reason=str(error))
        finally:
            self.deadline = time.monotonic() + left  # Copying has a limit of its own.
        present = [file for file in files if os.path.exists(os.path.join(copy, file))]
        if (files and not present) or not os.path.isdir(os.path.join(copy, check.dir)):
            return Result("passed")
        return execute(check, copy, seconds=self.left, files=present, origin=self.root, sandbox=self.sandbox())

    def obstacle(self) -> str:
        """Takes the lock, or says why nothing can run."""
        if self.left <= 0:
            return f"the {self.turn.policy.budget:g} s of `[gate] budget` were used up"
        if not self._lock:
            lock = state.Lock(self.turn.workspace.project.shared_state("check.lock"), wait=self.left)
            try:
                lock.__enter__()
            except TimeoutError:
                return "another check was running in this repository"
            self._lock = lock
        return ""

    def sandbox(self) -> Sandbox | None:
        return self.turn.agent.sandbox() if self.turn.agent else self.turn.sandbox

    def _examine(self, check: Check, past: PastRuns) -> Evidence:
        if cached := past.pass_on(self.turn.tree):
            return Evidence(check, cached, "cache")
        refusal, runs = self.turn.refusal(check), self._agent_runs(check)
        last = runs[-1] if runs and self._is_fresh(check, runs[-1]) else None
        if last and (refusal or self._spares_a_run(last)):
            failure = Case(check.name, "failed", detail="in the agent's own run")
            cases = (failure,) if last.outcome == "failed" else ()
            return Evidence(check, Result(last.outcome, cases, last.tally, last.seconds), "agent")
        if refusal:
            return Evidence(check, Result("unchecked", reason=refusal), "refused")
        passes = [run.seconds for run in runs if run.outcome == "passed"]
        expected = min(filter(None, [past.seconds, *passes[-1:]]), default=0)
        return self._run_in_time(check, past, expected)

    def _run_in_time(self, check: Check, past: PastRuns, expected: float) -> Evidence:
        budget, had = self.turn.policy.budget, max(self.left, expected)
        has_nearest = check.kind == "tests" and selects(check, self.root)
        if expected < self.left:
            has_fallback = check.affected or has_nearest
            result = self.run(check, share=FIRST_TRY if has_fallback and not expected else 1)
            if not result.timed_out or result.seconds > budget / 2:  # Else it was others that took the time.
                past.learn(result)
            if not result.timed_out:
                return Evidence(check, result)
            if has_fallback:
                self.deadline = max(self.deadline, time.monotonic() + budget / 2)
        left_out = f"the rest of `{check.run}`, over the {budget:g} s of `[gate] budget`"
        if check.affected:
            return self._run_affected(check).replace(left_out=left_out)
        if has_nearest and (part := self._run_nearest(check)):
            return part.replace(left_out=left_out)
        cause = "it does not finish within" if had > budget / 2 else "other checks used up"
        return Evidence(check, Result("unchecked", reason=f"{cause} the {budget:g} s of `[gate] budget`"))

    def _run_affected(self, check: Check) -> Evidence:
        """A wider run leaves half of the time for the checks that follow."""
        narrow, *wider = quicker(check, self.root, self._changed(check))
        first = self.run(narrow)
        has_room = wider and first.outcome != "failed" and self.left / 2 > first.seconds
        if has_room and (second := self.run(wider[0], share=1 / 2)).outcome != "unchecked":
            return Evidence(wider[0], second)
        return Evidence(narrow, first)

    def _run_nearest(self, check: Check) -> Evidence | None:
        """First the very nearest test file of each changed file, so that there is a result if more do not fit."""
        left, fewest, more = self.left, self.nearest(check, most=1), self.nearest(check)
        self.deadline = time.monotonic() + left  # Reading the project has a limit of its own.
        if not fewest or (first := self.run(check, fewest)).timed_out:
            return None
        has_room = more != fewest and first.outcome == "passed" and self.left > first.seconds
        if has_room and (second := self.run(check, more)).outcome != "unchecked":
            return Evidence(check, second, files=more)
        return Evidence(check, first, files=fewest)

    def nearest(self, check: Check, changed: Sequence[str] = (), most: int = MOST_TESTS) -> list[str]:
        """The check's tests that lie nearest to these files, or to all that changed."""
        return self.turn.nearest_tests(changed or self._changed(check), check.dir, most)

    def _changed(self, check: Check) -> list[str]:
        turn = self.turn
        return [turn.local(change.path) for change in turn.changes if turn.concerns(check, change.path)]

    def seen_to_pass(self, evidence: Evidence) -> Evidence | None:
        """The agent's pass of as many tests on this tree. Its shell may have a service or a variable that we lack."""
        runs, ours = self._agent_runs(evidence.check), evidence.result.tally
        if self.turn.policy.rerun or not (runs and ours and self._is_fresh(evidence.check, last := runs[-1])):
            return None
        if last.outcome == "passed" and last.tally and last.tally.passed >= ours.passed + ours.failed:
            return Evidence(evidence.check, Result("passed", (), last.tally, last.seconds), "agent")
        return None

    def _agent_runs(self, check: Check) -> list[AgentRun]:
        runs = self.turn.agent.runs if self.turn.agent else ()
        return [run for run in runs if run.command == command_key(check) and run.outcome != "unchecked"]

    def _is_fresh(self, check: Check, run: AgentRun) -> bool:
        since = self.turn.agent.changed_since(run) if self.turn.agent else None
        return since is not None and not any(self.turn.concerns(check, path) for path in since)

    def _spares_a_run(self, run: AgentRun) -> bool:
        return run.outcome == "passed" and run.seconds > self.turn.policy.slow and not self.turn.policy.rerun
