"""What is known of one check from earlier stops: how long it takes, and its last pass."""

from __future__ import annotations

import time

from nosayso.checks.environment import environment_key
from nosayso.gate.runs import command_key
from nosayso.gate.turn import Turn
from nosayso.kernel import clock, state
from nosayso.kernel.check import Case, Check, Result, Tally
from nosayso.kernel.lean import Json
from nosayso.kernel.tree import Tree
from nosayso.work.limits import NOTES, RECORDS

SLOW_FOR = 86_400
"""Seconds for which a check that ran out of time is not tried whole again."""


class PastRuns:
    def __init__(self, turn: Turn, check: Check) -> None:
        self.turn, self.check = turn, check
        self.file = turn.workspace.project.state("checks", f"{command_key(check)}.json")
        self.known = state.load(self.file)

    @property
    def seconds(self) -> float:
        """0 if not known."""
        is_over = "timed_out" in self.known and clock.age(self.known["timed_out"]) > SLOW_FOR
        return 0 if is_over else float(self.known.get("seconds", 0))

    def pass_on(self, tree: Tree) -> Result | None:
        last: Json = self.known.get("pass", {})
        if not last or last["environment"] != self._environment() or self.turn.policy.rerun:
            return None
        if last["tree"]["head"] != tree.head and not self.turn.workspace.git.commit(last["tree"]["head"]):
            return None
        if any(self._matters(change.path) for change in self.turn.workspace.changes(Tree(**last["tree"]), tree)):
            return None
        tally = last["result"]["tally"]
        cases = tuple(Case(**case) for case in last["result"]["cases"])
        return Result("passed", cases, Tally(**tally) if tally else None)

    def learn(self, result: Result) -> None:
        if result.timed_out and not 0 < self.seconds < result.seconds / 2:  # Else it is not slow: it hangs today.
            self.known |= {"seconds": self.turn.policy.budget, "timed_out": time.time()}
        elif result.outcome != "unchecked":
            self.known = {"seconds": result.seconds, "pass": self.known.get("pass", {})}
        if result.outcome == "passed":
            self.known["pass"] = {"environment": self._environment(), "tree": self.turn.tree, "result": result}
        state.save(self.file, self.known)

    def _matters(self, path: str) -> bool:
        """A flow writes its records and notes after each run of the checks. A linter may read the notes."""
        if (local := self.turn.local(path)).startswith(RECORDS):
            return False
        return not local.startswith(NOTES) or self.check.kind == "lint" or self.turn.concerns(self.check, path)

    def _environment(self) -> str:
        return environment_key(self.check, self.turn.workspace.project.root)
