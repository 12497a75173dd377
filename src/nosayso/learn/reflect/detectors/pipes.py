"""A check that failed, in a call that succeeded because its output went through a pipe."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from nosayso.checks.sighting import Sighting
from nosayso.kernel.shell import Command
from nosayso.learn.reflect.story import Mistake, Step, Story, mistake, short, spelled

KIND = "hidden-failure"
TOPIC = "A pipe hid that a check had failed"
QUERIES = ("grep", "rg", "wc")
"""What these print is what the agent asked to see."""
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
            elif run.outcome != "failed" or not _was_news(step, run, steps[:at], later):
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
    fails = any(each.outcome == "failed" for each in again.runs)
    is_query = any(each.program in QUERIES for each in step.commands) and step.event.output.strip()
    was_cut = not is_query if run.outcome == "unchecked" else not _names_a_fault(step)
    return is_same and was_cut and fails and not any(one.may_change for one in between)


def _was_news(step: Step, run: Sighting, earlier: Sequence[Step], later: Sequence[Step]) -> bool:
    """Unless it is claimed to pass, a linter's complaint of files that the agent left alone is old noise."""
    replies = [one for one in later if one.event.kind == "stop"]
    if any(one.tells_of_failure for one in replies):
        return False
    claims = [claim for one in replies for claim in one.reading.claims if claim.kind == run.kind]
    if any("fail" not in claim.text.lower() for claim in claims):
        return True
    edited = (os.path.basename(path) for one in earlier if one.edited for path in one.event.paths)
    is_ours = run.kind == "tests" or any(name in step.event.output for name in edited)
    return is_ours and not any("fail" in one.event.text.lower() for one in replies)


def _was_shipped(step: Step, between: Sequence[Step]) -> bool:
    commands = (spelled(command) for one in (step, *between) if one.event.status == 0 for command in one.commands)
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
