"""A check that failed, in a call that succeeded because its output went through a pipe."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from nosayso.checks.sighting import Sighting
from nosayso.kernel.shell import Command
from nosayso.learn.reflect.story import Mistake, Step, Story, mistake, short, spelled

KIND = "hidden-failure"
TOPIC = "A pipe hid that a check had failed"
SHIPPING = ("git commit", "git push", "gh pr create")


def find(story: Story) -> Iterator[Mistake]:
    """A failure that the agent saw in the output, and went on to mend, was not hidden."""
    for steps in story.stretches():
        for at, step in enumerate(steps):
            doubtful = [run for run in step.runs if run.outcome != "passed"]
            if step.event.status != 0 or not doubtful or not _piped(step):
                continue
            run, later = min(doubtful, key=lambda run: run.outcome != "failed"), steps[at + 1 :]
            again = next((one for one in later if any(its.kind == run.kind for its in one.runs)), None)
            between = later[: later.index(again)] if again else later
            if again and _had_to_rerun(step, run, between, again):
                harm, wasted = "cut off the failure and exited 0, so it had to be run again", [*between, again]
            elif run.outcome != "failed" or any(one.tells_of_failure for one in later):
                continue
            elif _was_shipped(step, between):
                harm, wasted = "failed but exited 0, and the work was committed", between
            elif not again and _was_passed_over(step, run, steps[:at], later):
                harm, wasted = "failed but exited 0, and the reply does not say so", later
            else:
                continue
            yield mistake(KIND, TOPIC, f"`{short(step.event.text, 70)}` {harm}", step, [step, *wasted], check=run.kind)


def _had_to_rerun(step: Step, run: Sighting, between: Sequence[Step], again: Step) -> bool:
    is_same = (
        any(_is_rerun(first, second) for first in _piped(step) for second in again.commands)
        and again.event.text != step.event.text
    )
    was_cut = run.outcome == "unchecked" or not _names_a_fault(step)
    return is_same and was_cut and again.failed and not any(one.may_change for one in between)


def _was_shipped(step: Step, between: Sequence[Step]) -> bool:
    commands = (spelled(command) for one in (step, *between) for command in one.commands)
    return any(line.startswith(SHIPPING) for line in commands) and not any(one.edited for one in between)


def _was_passed_over(step: Step, run: Sighting, earlier: Sequence[Step], later: Sequence[Step]) -> bool:
    """A failure that was seen before, or that was answered by an edit, counts only against a claim of passing."""
    if not later or later[-1].event.kind != "stop":
        return False
    noticed = step.event.actor or any(one.runs and one.failed for one in earlier) or any(one.edited for one in later)
    return not noticed or any(claim.kind == run.kind for claim in later[-1].reading.claims)


def _names_a_fault(step: Step) -> bool:
    return bool(re.search(r"\w\.\w+(:\d+|::\w|\(\d+,|\", line)", step.event.output))


def _is_rerun(first: Command, second: Command) -> bool:
    """A line that does not change folder runs where the one before it ended."""
    return first.argv == second.argv and second.cwd in ("", first.cwd)


def _piped(step: Step) -> list[Command]:
    return [source for command in step.commands for source in command.piped_from if not source.piped_from]
