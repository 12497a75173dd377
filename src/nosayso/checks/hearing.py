"""What the status and the output of an agent's shell call prove about each check in it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from nosayso.checks import console
from nosayso.checks.runners import entry, table
from nosayso.checks.steps import Run, Step
from nosayso.kernel.check import Tally
from nosayso.kernel.lean import Json
from nosayso.kernel.shell import Command

if TYPE_CHECKING:
    from nosayso.kernel.finding import Outcome

    Heard = tuple[Outcome, Tally | None]

NOTHING: Heard = ("unchecked", None)
SLACK = 2
"""Blank lines that an agent may have trimmed from the output."""
INTERRUPTED = 124
"""From here up, a status is that of `timeout`, of a shell that could not start the program, or of a signal."""


class Hearing:
    def __init__(self, commands: list[Command], runs: list[Run], output: str, status: int | None) -> None:
        self.commands, self.status, self.text = commands, status, console.plain(output)
        self.steps = list({id(step): step for run in runs for step in run.steps}.values())
        self.kinds = {id(step): run.kind for run in runs for step in run.steps}
        shown = {id(c) for step in self.steps for c in (step.command, *(self._sieves(step.command) or ()))}
        others = [command for command in commands if id(command) not in shown and not command.captured]
        words = (text for other in others for text in (" ".join(other.argv[1:]), *other.argv, other.stdin or ""))
        self.spoken = re.sub(r"%[ds]|⟦.*?⟧", "1", "\n".join(words)).replace("\\n", "\n").replace("\\t", "\t") + "\n"
        self.shows_files = any(other.program in ("cat", "tail", "head") and not other.piped_from for other in others)
        """An old log would be taken for a run's output."""

    def of(self, run: Run) -> Heard:
        """The outcome of steps that run in turn, and the count of their tests."""
        kind, steps = run.kind, run.steps
        said = [self._summary(kind, step) for step in steps]
        tallies = [tally for _, tally in said if tally]
        tally = console.total(tallies) if tallies else None
        if any(outcome == "failed" for outcome, _ in said):
            return "failed", tally
        if kind == "tests" and self._ran_none(steps, tally):
            return "unchecked", tally or Tally()
        if self.status == 0 and steps[-1].decides:
            return "passed", tally
        if self.status and self._is_to_blame(steps):
            could_run = 0 < self.status < INTERRUPTED and not console.missing(self.text, self.status)
            return "failed" if could_run else "unchecked", tally
        return said[-1][0], tally

    def _ran_none(self, steps: list[Step], tally: Tally | None) -> bool:
        if tally:
            return not tally.passed
        ran = any(re.search(entry(step.call.runner).get("ran", "$^"), self.text, re.M) for step in steps)
        return not ran and bool(re.search(table()["output"]["empty"], self.text))

    def _is_to_blame(self, steps: list[Step]) -> bool:
        """Whether nothing else in the line could have made it fail."""
        own, sure = {id(step.command) for step in steps}, table()["sighting"]["infallible"]
        rivals = [c for c in self.commands if c.decides and id(c) not in own and c.program not in sure]
        rivals += [s.command for s in self.steps if id(s.command) in own and all(s is not step for step in steps)]
        return steps[-1].decides and not rivals

    def _summary(self, kind: str, step: Step) -> Heard:
        sieves = self._sieves(step.command)
        if sieves is None:
            return NOTHING
        runner = entry(step.call.runner)
        if runner and not runner.get("wraps"):
            return self._read(runner, step, sieves)
        others = {other.call.runner for other in self.steps}
        inner = [r for name, r in table()["runner"].items() if r.get("kind", "tests") == kind and name not in others]
        heard = [one for runner in inner if (one := self._read(runner, step, sieves)) != NOTHING]
        return next((one for one in heard if one[0] == "failed"), heard[0] if len(heard) == 1 else NOTHING)

    def _read(self, runner: Json, step: Step, sieves: list[Command]) -> Heard:
        found = console.summaries(self.text, runner)
        if console.summaries(self.spoken, runner) or self.shows_files:
            return NOTHING
        peers = [other for other in self.steps if self._voice(other) == self._voice(step)]
        if len(peers) > 1 and len(found) == len(peers) and not runner.get("piecemeal"):
            found = [match for match, peer in zip(found, peers, strict=True) if peer is step]
        elif len(peers) > 1:
            return NOTHING
        tally = None if "kind" in runner else console.tally(found)
        is_cut = runner.get("piecemeal") and not all(map(self._keeps_all, sieves))
        failure = len(peers) == 1 and "failure" in runner and re.search(runner["failure"], self.text, re.M)
        if failure or (tally and tally.failed) or any(match.groupdict().get("failed") for match in found):
            return "failed", None if is_cut else tally
        if not found or (is_cut and not all(self._keeps_all(one) or _keeps_failures(one) for one in sieves)):
            return NOTHING
        return "passed", None if is_cut else tally

    def _voice(self, step: Step) -> str:
        """Steps with the same voice print summaries that cannot be told apart."""
        runner = entry(step.call.runner)
        return step.call.runner if runner and not runner.get("wraps") else f"any {self.kinds[id(step)]}"

    def _keeps_all(self, command: Command) -> bool:
        if command.program in ("head", "tail"):
            limit = re.fullmatch(r"(?:-n ?|-)(\d+)|", " ".join(command.argv[1:]))
            return bool(limit) and self.text.count("\n") + SLACK < int((limit and limit[1]) or 10)
        return command.program in ("cat", "tee", "echo")

    def _sieves(self, command: Command) -> list[Command] | None:
        """The commands that its output went through, or None if it was not shown as it was printed."""
        chain = [command]
        for other in self.commands[next(at for at, one in enumerate(self.commands) if one is command) + 1 :]:
            last = chain[-1]
            files = [redirect.target for redirect in last.redirects if redirect.writes and redirect.operator != ">>"]
            sources = [*other.piped_from, *(source for arg in other.argv for source in arg.sources)]
            if last.captured and (any(last is source for source in sources) or not set(files).isdisjoint(other.argv)):
                chain.append(other)
        is_faithful = all(other.program in table()["sighting"]["sieves"] for other in chain[1:])
        return chain[1:] if is_faithful and not chain[-1].captured else None


def _keeps_failures(command: Command) -> bool:
    """Runners that sum up piece by piece end on a word of failure, if there was one."""
    if command.program in ("grep", "egrep", "rg"):
        inverted = any(re.fullmatch(r"-[a-zA-Z]*v[a-zA-Z]*", arg) for arg in command.argv)
        return inverted != any(re.search("FAIL|test result", arg) for arg in command.argv)
    return command.program == "tail"
