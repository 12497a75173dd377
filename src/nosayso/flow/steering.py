"""All that moves a flow other than evidence. Each leaves a record."""

from __future__ import annotations

from collections.abc import Sequence

from nosayso.flow import lessons, plan, store
from nosayso.flow.machine import Move, onward
from nosayso.flow.routes import FINISH
from nosayso.flow.run import Run, Step
from nosayso.kernel.errors import Problem
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.work import flows


def _step(run: Run) -> Step:
    if not (step := run.step):
        raise Problem(f"{run.name} waits for an answer. `nosayso flow status` shows the questions.")
    return step


def _said(text: str, what: str) -> str:
    if not text.strip():
        raise Problem(f"the {what} is empty. Put it in quotes.")
    return redact(text.strip())


def ask(project: Project, question: str) -> Move:
    """Sets the present step aside until the person answers. Other tasks go on."""
    question = _said(question, "question")
    with Run.held(project) as run:
        step = _step(run)
        lessons.boundary(run, "blocked", step if step.task else None, todo=f"Ask the user: {question}")
        run.record("asked", step, text=question)
        return onward(project, f"{step.label.capitalize()} is set aside until the user answers.")


def answer(project: Project, text: str, number: int = 0) -> Move:
    with Run.held(project) as run:
        questions = run.flow.questions
        if not number and len(questions) == 1:
            number = 1
        if not 0 < number <= len(questions):
            advice = f"Give its number, 1 to {len(questions)}." if questions else "None is open."
            raise Problem(f"which question of {run.name} does this answer? {advice}")
        run.record("answered", question=questions[number - 1]["seal"], text=_said(text, "answer"))
        return onward(project)


def widen(project: Project, patterns: Sequence[str], why: str) -> Move:
    if fault := next(filter(None, map(plan.pattern_fault, patterns)), ""):
        raise Problem(f"{fault}. Name a file or a folder from the project's root.")
    with Run.held(project) as run:
        if not run.flow.scope:
            return Move(["The present step may write anywhere already."])
        run.record("widened", _step(run), scope=list(map(plan.spelled, patterns)), note=_said(why, "reason"))
        return Move([f"Files: {', '.join(run.flow.scope)}"])


def add_goal(project: Project, text: str, check: str) -> Move:
    if fault := plan.check_fault(check):
        raise Problem(f"{fault}. Give --check a command that fails until the goal is met.")
    with Run.held(project) as run:
        run.record("goal", text=_said(text, "goal"), check=check)
        return Move([f"{run.name} finishes only when `{check}` passes."])


def skip(project: Project, why: str) -> Move:
    """For a person. The stage counts as skipped and never as passed."""
    with Run.held(project) as run:
        step = _step(run)
        if step.task or step.stage.name == FINISH or "plan" in step.stage.gates:
            raise Problem(f"{step.label} cannot be skipped. Take a task off the list, or run `nosayso flow cancel`.")
        run.record("skipped", step, note=_said(why, "reason"))
        return onward(project, f"Skipped {step.label}.")


def pause(project: Project, why: str = "") -> Move:
    with Run.held(project) as run:
        run.record("paused", note=why)
        return Move([f"{run.name} is paused. `nosayso flow resume` goes on with it."])


def resume(project: Project, name: str = "") -> Move:
    """By default, the one paused last."""
    paused = sorted((f for f in store.load(project) if f.status == "paused"), key=lambda f: f.last_order)
    with Run.held(project, name or (paused[-1].name if paused else "")) as run:
        run.record("resumed")
        move = onward(project)
        waits = f"{run.name} waits for another flow. `nosayso flow status` shows which."
        return move if move.waypoint and move.waypoint.flow == run.name else move.replace(done=[waits])


def cancel(project: Project, why: str, name: str = "") -> Move:
    """With its children. The work and the notes stay where they are."""
    why = _said(why, "reason")
    with Run.held(project, name) as run:
        family = _family(run.flow, [flow for flow in store.load(project) if not flow.has_ended])
        for member in (Run(project, flow) for flow in family):
            lessons.boundary(member, "cancelled", blocker=why)
            member.record("cancelled", note=why)
        return onward(project, f"Cancelled {', '.join(flow.name for flow in family)}. No file was taken back.")


def _family(flow: flows.Flow, going: list[flows.Flow]) -> list[flows.Flow]:
    """The children first, so that a kill leaves no orphan."""
    children = (child for child in going if child.start.get("parent") == flow.name)
    return [*(member for child in children for member in _family(child, going)), flow]
