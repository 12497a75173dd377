"""The state machine. `advance` tries to close the present step on evidence, and says what comes next."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence

from nosayso.flow import evidence, gates, lessons, plan, report, reviews, store
from nosayso.flow.evidence import missing
from nosayso.flow.gates import Trial
from nosayso.flow.routes import FINISH
from nosayso.flow.run import Run, Step
from nosayso.flow.waypoint import NEXT, Waypoint, waypoint
from nosayso.gate.permit import Permit
from nosayso.kernel.finding import Finding, as_text, one_line, plural
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.project import Project
from nosayso.kernel.sandboxed import writable_state
from nosayso.spec import Refusal
from nosayso.work.flows import step_of, task_key

MOST_FAULTS = 10
STUCK = 2
"""Refusals of one step, after which the way to ask the person is shown."""
_ADVICE = re.compile(r"(?<=\.) [^.]*--note WHY\.$")
_TOLD = {"review": "review", "lesson": "remembered as", "postflight": "synced by", "result": "see"}


class Move(Record):
    """What one command came to."""

    done: Sequence[str] = ()
    """A line for each thing that happened."""
    faults: Sequence[Finding] = ()
    """Why the present step stays open."""
    waypoint: Waypoint | None = None
    """None once no flow is active."""
    retry: str = ""
    """Takes the waypoint's place in the text, where its step is known to whoever tried it."""

    @property
    def text(self) -> str:
        more = f"and {len(self.faults) - MOST_FAULTS} more" if self.faults[MOST_FAULTS:] else ""
        onward = self.retry or (self.waypoint.text if self.waypoint else "")
        return "\n".join(filter(None, (*self.done, as_text(self.faults[:MOST_FAULTS]), more, onward)))


def advance(project: Project, note: str = "", permit: Permit | None = None) -> Move:
    """Closes one step, and after it those that ask nothing more of anybody."""
    with Run.held(project) as run:
        run.permit = permit
        _tick(run)
        if faults := _replan(run, note):
            return Move((), faults, waypoint(run, with_pack=False), f"Then run: {NEXT}")
        step = run.step
        return attempt(run, note) if step and (_is_due(step) or run.about(step, "began")) else onward(project)


def attempt(run: Run, note: str, told: Sequence[str] = ()) -> Move:
    """Tries the present step. `told` comes first in what is reported. Hold the lock."""
    done: list[str] = []
    while (step := run.step) and (not done or _is_due(step)) and not run.flow.has_ended:
        _begin(run, step)
        began = time.monotonic()
        trial = _try_finish(run, note) if step.stage.name == FINISH else gates.try_step(run, step, note)
        seconds = round(time.monotonic() - began, 1)
        if trial.faults:
            return _refuse(run, step, trial, seconds, note).replace(done=[*told, *done])
        done.append(_close(run, step, trial.shown | {"seconds": seconds, "note": note}))
        note = ""
    return onward(run.project, *told, *done)


def onward(project: Project, *done: str) -> Move:
    """Begins the next step of whichever flow is active now. Hold the lock."""
    store.put_away(project)
    if (run := Run.active(project)) and (step := run.step):
        _begin(run, step)
    return Move(done, (), waypoint(run) if run else None)


def _is_due(step: Step) -> bool:
    """Nothing is asked of anybody at the end of a flow, or of a stage whose tasks are all closed."""
    return step.stage.name == FINISH or ("tasks" in step.stage.gates and not step.task and not step.stage.artifact)


def _begin(run: Run, step: Step) -> None:
    scope = list(map(plan.spelled, run.flow.plan.get(step.key[1], {}).get("files", ())))
    if step_of(run.flow.present) != step.key or run.flow.present.get("scope", []) != scope:
        is_work = step.task or "checks" in step.stage.gates
        run.record("began", step, scope=scope, **evidence.starting_point(run, scope) if is_work else {})


def _replan(run: Run, note: str) -> list[Finding]:
    """Records a change to the task list, or says why it cannot be accepted."""
    is_archived = not run.has_change and run.flow.plan.keys() <= run.flow.done_tasks
    if not run.flow.plan or is_archived or run.flow.plan == plan.terms_of(run):
        return []
    if not run.tasks:
        return [missing(f"{run.task_file} has lost its tasks. Put them back, or run `nosayso flow cancel REASON`.")]
    departures = list(plan.departures(run))
    if departures and not note:
        return [missing(f"The plan in {run.task_file} has changed. Put it back, or say why: --note WHY.", *departures)]
    if faults := list(plan.plan_faults(run)):
        return list(map(missing, faults))
    present = step_of(run.flow.present)
    run.record("replanned", plan=plan.terms_of(run), text="; ".join(departures) or "tasks were added", note=note)
    if (step := run.step) and step.key == present:
        _begin(run, step)
    return []


def _refuse(run: Run, step: Step, trial: Trial, seconds: float, note: str) -> Move:
    if not trial.is_attempt:
        return Move((), trial.faults, waypoint(run))
    by_judge = trial.shown.get("review") == "failed"
    # The checks have passed, so a note that excused one that cannot run still holds.
    excuse = {"note": note, "remarks": trial.shown["remarks"]} if by_judge and note and "remarks" in trial.shown else {}
    run.record("refused", step, text=one_line(_ADVICE.sub("", trial.faults[0].message)), seconds=seconds, **excuse)
    way_out = '\nIf only the user can settle this: nosayso flow ask "QUESTION"'
    is_news = by_judge and report.WAY_ON not in trial.faults[0].message
    way_on = f"The review blocks it. {report.WAY_ON} Then" if is_news else "Mend that, then"
    retry = f"{step.label.capitalize()} stays open. {way_on} run: {NEXT}"
    return Move((), trial.faults, waypoint(run), retry + way_out * (len(run.about(step, "refused")) >= STUCK))


def _close(run: Run, step: Step, shown: Json) -> str:
    is_end = step.stage.name == FINISH
    if step.stage.remember and not step.task:
        shown["lesson"] = lessons.remember(run, step.stage)
    if step.task:
        lessons.boundary(run, "complete", step, shown)
    elif is_end:
        lessons.boundary(run, "complete")
    run.record("finished" if is_end else "closed", step, **shown)
    _tick(run)
    parts = [*_passed(shown.get("checks", ())), *shown.get("remarks", ())]
    parts += [f"{word} {shown[key]}" for key, word in _TOLD.items() if shown.get(key)]
    if is_end and (departures := report.departures(run.flow)):
        parts.append(f"{plural(len(departures), 'departure')} from the plan: `nosayso flow report {run.name}`")
    return " · ".join([f"✓ {f'{run.name} is finished' if is_end else step.label}", *dict.fromkeys(parts)])


def _passed(checks: Sequence[Json]) -> list[str]:
    commands = dict.fromkeys(check["run"] for check in checks if check["outcome"] == "passed")
    return [f"{len(commands)} checks pass"] if len(commands) > 2 else [f"`{one_line(c, 60)}` passes" for c in commands]


def _tick(run: Run) -> None:
    """The record is written first, so a kill leaves at worst a box that the next command ticks."""
    done = run.flow.done_tasks
    due = [task for task in run.tasks if not task.done and task_key(task.description) in done]
    for task in due:
        run.backend.mark_done(run.change, task)
    if due:
        del run.tasks


def _try_finish(run: Run, note: str) -> Trial:
    trial = gates.last_checks(run, note)
    if trial.faults:
        return trial
    faults, verdict = reviews.renewed(run, note, trial.shown["checks"])
    if faults:
        return Trial(faults, trial.shown | {"review": verdict})
    postflight = run.terms.policy.command("postflight")
    if postflight and not run.project.trusts(postflight):
        advice = "Ask the user to run `nosayso init`."
        return Trial([missing(f"The postflight `{postflight.run}` is not trusted. {advice}")], {})
    try:
        if run.has_change and run.flow.plan:
            run.backend.archive(run.change)
    except Refusal as refusal:
        return Trial([missing(str(refusal))], {})
    with writable_state(run.project):
        if postflight and (fault := evidence.failure(run, postflight)):
            return Trial([fault.replace(message=f"Not synced: the postflight {fault.message}")], {})
    last = run.stages[-1]
    result = "" if last.remember else run.artifact(last)
    return Trial([], trial.shown | {"review": verdict, "postflight": postflight and postflight.run, "result": result})
