"""A check that failed, in a call that succeeded because of a pipe or an `|| true`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from nosayso.checks.sighting import Sighting
from nosayso.kernel.shell import Command
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.quoting import cited, spelled
from nosayso.learn.reflect.story import Step, Story, pack

KIND = "hidden-failure"
TOPIC = "A pipe hid that a check had failed"
QUERIES = ("grep", "rg", "wc")
"""What these print is what the agent asked to see."""


def find(story: Story) -> Iterator[Mistake]:
    for steps in story.stretches():
        for at, step in enumerate(steps):
            runs = _runs(step) if "|" in step.event.text and step.is_masked else []
            if not (doubtful := [run for run in runs if run.outcome != "passed"]):
                continue
            run = min(doubtful, key=lambda run: run.outcome != "failed")
            harm, wasted = _harm(step, run, steps[:at], steps[at + 1 :])
            if harm or run.outcome == "failed":
                quote = f"{cited(step.event.text)} {harm or 'failed but exited 0'}"
                found = mistake(KIND, TOPIC, quote, step, [step, *wasted], check=run.kind)
                yield found.replace(proven=bool(harm))


def settle(found: Sequence[Mistake]) -> list[Mistake]:
    """Mostly the agent sees the failure in the output all the same. One such near miss is enough to show the habit."""
    near = [each.replace(quote=f"{each.quote}, though no harm came of it") for each in found[-1:]]
    return [each for each in found if each.proven] or near


def _runs(step: Step) -> list[Sighting]:
    """With builds, and with the failures that only the last words of a task runner show."""
    builds = any(re.match(pack("calls")["builds"], spelled(command)) for command in step.commands)
    runs = step.runs or [Sighting("build", "", False, "unchecked", None)] * builds
    if [run.outcome for run in runs] == ["unchecked"] and re.search(pack("calls")["broke"], step.event.output[-1000:]):
        return [runs[0].replace(outcome="failed")]
    return runs


def _harm(step: Step, run: Sighting, earlier: Sequence[Step], later: Sequence[Step]) -> tuple[str, Sequence[Step]]:
    """What came of it, and the steps that it cost."""
    again = next((one for one in later if any(its.kind == run.kind for its in _runs(one))), None)
    between = later[: later.index(again)] if again else later
    if again and _had_to_rerun(step, run, between, again):
        return "cut off what had failed, so it had to be run again", [*between, again]
    if run.outcome != "failed":
        return "", ()
    if any(one.ships for one in (step, *between)) and not any(one.edited for one in between):
        harm = "failed but exited 0, and the work was committed"
    elif not again and _was_passed_over(step, run, earlier, later):
        harm = "failed but exited 0, and the reply does not say so"
    else:
        return "", ()
    return (harm, between) if _was_news(step, run, earlier, later) else ("", ())


def _had_to_rerun(step: Step, run: Sighting, between: Sequence[Step], again: Step) -> bool:
    is_same = (
        any(_is_rerun(first, second) for first in _piped(step) for second in again.commands)
        and again.event.text != step.event.text
        and again.event.output.split() != step.event.output.split()
    )
    fails = any(each.outcome == "failed" for each in _runs(again))
    is_query = any(each.program in QUERIES for each in step.commands) and step.event.output.strip()
    was_cut = not is_query if run.outcome == "unchecked" else not _names_a_fault(step)
    return is_same and was_cut and fails and not any(one.may_change for one in between)


def _was_news(step: Step, run: Sighting, earlier: Sequence[Step], later: Sequence[Step]) -> bool:
    """Unless it is claimed to pass, a linter's complaint of files that the agent left alone is old noise."""
    replies = [one for one in later if one.event.kind == "stop"]
    excused = any(re.search(pack("replies")["owns_up"], one.said) for one in earlier)
    if excused or any(one.speaks_of_failure for one in later) or any(one.tells_of_failure for one in replies):
        return False
    claims = [claim for one in replies for claim in one.reading.claims if claim.kind == run.kind]
    if any("fail" not in claim.text.lower() for claim in claims):
        return True
    edited = (os.path.basename(path) for one in earlier if one.edited for path in one.event.paths)
    is_ours = run.kind in ("tests", "build") or any(name in step.event.output for name in edited)
    return is_ours and not any("fail" in one.said.lower() for one in replies)


def _was_passed_over(step: Step, run: Sighting, earlier: Sequence[Step], later: Sequence[Step]) -> bool:
    """A failure that was seen before, or that was answered by an edit, counts only against a claim of passing."""
    if not later or later[-1].event.kind != "stop":
        return False
    seen_before = any(one.runs and one.failed for one in earlier)
    noticed = step.event.actor or seen_before or any(one.edited_code for one in later)
    return not noticed or any(claim.kind == run.kind for claim in later[-1].reading.claims)


def _names_a_fault(step: Step) -> bool:
    return bool(re.search(r"\w\.\w+(:\d+|::\w|\(\d+,|\", line)", step.event.output))


def _is_rerun(first: Command, second: Command) -> bool:
    """A line that does not change folder runs where the one before it ended."""
    return first.argv == second.argv and second.cwd in ("", first.cwd)


def _piped(step: Step) -> list[Command]:
    return [source for command in step.commands for source in command.piped_from if not source.piped_from]
