"""A loop and its steps, as a person reads them."""

from __future__ import annotations

import math

from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.project import Project
from nosayso.loop import driver, journal
from nosayso.loop.journal import Loop, Step
from nosayso.loop.measure import protected

MARKS = {"kept": "✓", "dropped": "✗", "failed": "✗", "asked": "?"}


def heading(project: Project, loop: Loop) -> str:
    lines = [f"{loop.name}: {loop.agent} on {loop.branch}, at most {plural(loop.budget.steps, 'step')}"]
    lines[0] += "" if loop.best is None else f", from {loop.best:g}"
    lines += [f"Models, the weakest first: {', '.join(loop.models)}"] if loop.models[1:] else []
    if loop.goal:
        fixed = ", ".join(protected(loop.goal, project.root)) or "no file. If some do the measuring, give --protect"
        lines.append(f"Protected as the measure: {fixed}")
    return "\n".join(lines)


def step_line(loop: Loop, number: int, step: Step) -> str:
    what = step.about.removeprefix(f"{loop.flow}, ") if loop.flow else "" if step.result == "asked" else step.said
    model = step.model if loop.models[1:] else ""
    parts = (one_line(what, 60), one_line(step.why, 140), model, step.run and f"run {step.run[:8]}")
    return f"{number:>3} {MARKS[step.result]} " + " · ".join(filter(None, parts))


def standing(project: Project, loop: Loop) -> str:
    return loop.ending or ("running" if journal.is_running(project, loop) else "it was cut off")


def summary(project: Project, loop: Loop) -> str:
    facts = [f"{len(loop.kept)} of {plural(len(loop.steps), 'step')} kept"]
    facts += [f"{loop.baseline:g} → {loop.best:g}"] if loop.goal and loop.kept else []
    facts += [f"{loop.seconds / 60:.1f} min", *([f"${loop.cost:.2f}"] if loop.cost else [])]
    lines, answered = [f"{loop.name}: {standing(project, loop)}. {' · '.join(facts)}"], driver.answers(project, loop)
    for text in (text for text in loop.questions if text not in answered and not loop.reached):
        lines += [
            f"Question: {text}",
            f'  Answer:  nosayso inbox resolve {driver.question_id(loop, text)[:8]} --note "..."',
        ]
    if loop.kept:
        lines += [f"  Read it: git diff {loop.start[:12]} {loop.branch}", f"  Take it: git merge {loop.branch}"]
    lines += [] if loop.reached else [f"  Go on:   nosayso loop resume {loop.name}{_larger_budget(loop)}"]
    return "\n".join([*lines, f"  Drop it: nosayso loop remove {loop.name}"])


def _larger_budget(loop: Loop) -> str:
    """The options without which a resumed loop would stop at once."""
    spent = {"steps": len(loop.steps), "minutes": loop.seconds / 60, "cost": loop.cost}
    limits = loop.budget.fields()
    return "".join(f" --{name} {math.ceil(2 * used)}" for name, used in spent.items() if used >= (limits[name] or 1e18))
