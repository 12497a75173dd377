from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any

import click

from nosayso.cli.shared import dry_run_option, here, json_option, print_json
from nosayso.flow.run import Run
from nosayso.harnesses.headless import EFFORTS
from nosayso.kernel import render
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project
from nosayso.kernel.render.columns import columns
from nosayso.loop import bench, driver, journal, ladder, starting
from nosayso.loop.goal import protected
from nosayso.loop.journal import Budget, Goal, Loop, Step

USUAL = Budget(steps=20, patience=3, step_minutes=30)
MARKS = {"kept": "✓", "dropped": "✗", "failed": "✗", "asked": "?"}
Command = Callable[..., None]


class Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not math.isfinite(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


def budget_options(command: Command) -> Command:
    whole, some = click.IntRange(min=1), Number(min=0, min_open=True)
    for name, kind, text in (
        ("--step-minutes", some, f"For one turn of the agent, and one measuring. By default {USUAL.step_minutes:g}."),
        ("--patience", whole, f"Steps in a row that may come to nothing. By default {USUAL.patience}."),
        ("--cost", some, "Start no step once this many dollars are spent."),
        ("--minutes", some, "For all the steps."),
        ("--steps", whole, f"The most steps. By default {USUAL.steps}."),
    ):
        command = click.option(name, type=kind, metavar="N", help=text)(command)
    return json_option(command)


def agent_options(command: Command) -> Command:
    for option in (
        click.option(
            "--setup", default="", metavar="COMMAND", help="Run this first in the worktree, such as `npm ci`."
        ),
        click.option("--shell", is_flag=True, help="Let the agent run any command that the guard does not stop."),
        click.option("--effort", type=click.Choice(EFFORTS, case_sensitive=False), help="How long it may think."),
        click.option(
            "--model",
            "models",
            multiple=True,
            metavar="NAME",
            help="Repeat it, the weakest first, or give `auto`, and each step gets the one that it needs.",
        ),
        click.option("--agent", default="", metavar="NAME", help="Which one, if several have hooks here."),
    ):
        command = option(command)
    return dry_run_option(budget_options(command))


@click.group()
def command() -> None:
    """Drive a headless agent on a branch of its own, and keep only the steps that pass.

    \b
    Examples:
      nosayso loop flow --steps 10 --model auto
      nosayso loop goal "Parse faster" --measure "make bench" --lower
      nosayso loop resume --steps 40
    """


@command.command()
@agent_options
def flow(**options: Any) -> None:
    """Take the flow that is under way through its tasks."""
    project = here()
    name = Run.required(project).name
    _start(project, name, {"flow": name}, **options)


@command.command()
@click.argument("text")
@click.option("--measure", required=True, metavar="COMMAND", help="It prints a number, last on its last line.")
@click.option("--lower/--higher", default=None, help="Which is better.")
@click.option("--target", type=Number(), metavar="N", help="Stop once it is this good.")
@click.option(
    "--margin", type=Number(min=0), default=0, metavar="N", help="A gain must exceed this, to rule out noise."
)
@click.option("--edit", multiple=True, metavar="PATTERN", help="Only these files may change. Repeatable.")
@click.option("--protect", multiple=True, metavar="PATTERN", help="These are part of the measure too. Repeatable.")
@agent_options
def goal(text: str, lower: bool | None, **options: Any) -> None:
    """Improve a number, one change at a time. TEXT tells the agent what it is about."""
    if lower is None:
        raise click.UsageError("Say which is better: --lower or --higher.")
    given = {name: options.pop(name) for name in ("measure", "target", "margin", "edit", "protect")}
    _start(here(), text, {"goal": Goal(text, lower=lower, **given)}, **options)


@command.command()
@click.argument("name", required=False)
@budget_options
def resume(name: str | None, as_json: bool, **budget: Any) -> None:
    """Go on after a kill, an answer or a stop. A budget that is given takes the old one's place."""
    project = here()
    loop = journal.find(project, name)
    starting.agent_for(project, loop.agent)
    starting.require_own_branch(project, loop)
    _drive(project, loop.replace(budget=_budget(loop.budget, budget), resumed_at=len(loop.steps)), as_json)


@command.command()
@click.argument("name", required=False)
@json_option
def status(name: str | None, as_json: bool) -> None:
    """List the loops, or show the steps of one."""
    project = here()
    loops = [journal.find(project, name)] if name else journal.every(project)
    if as_json:
        print_json(loops[0] if name else loops)
    elif name:
        _say(*(_line(loops[0], at, step) for at, step in enumerate(loops[0].steps, 1)), _summary(project, loops[0]))
    else:
        rows = [(loop.name, loop.agent, len(loop.steps), len(loop.kept), _ending(project, loop)) for loop in loops]
        _say(columns(rows, ("loop", "agent", "steps", "kept", "state")) if rows else "No loop has run here.")


@command.command()
@click.argument("name")
@dry_run_option
def remove(name: str, dry_run: bool) -> None:
    """Delete a loop's branch and its record."""
    project = here()
    loop = journal.find(project, name)
    tip = Git(project).commit(f"refs/heads/{loop.branch}")
    if not dry_run:
        _drop(project, loop)
    way_back = f" `git branch NAME {tip[:12]}` brings its commits back." if tip not in ("", loop.start) else ""
    _say(f"Would drop {loop.branch}." if dry_run else f"Dropped {loop.branch}.{way_back}")


def _start(project: Project, about: str, work: dict[str, Any], dry_run: bool, as_json: bool, **options: Any) -> None:
    head, agent = starting.first_commit(project, "flow" in work), starting.agent_for(project, options.pop("agent"))
    given = {name: options.pop(name) for name in ("shell", "setup")}
    given["models"] = ladder.models_for(project.root, agent, options.pop("models"))
    if effort := options.pop("effort"):
        starting.require_effort(agent)
        given["effort"] = effort
    loop = Loop(journal.new_name(project, about), agent, _budget(USUAL, options), head, head, **work, **given)
    if dry_run:
        _say(render.as_json(loop) if as_json else f"Would start {_heading(project, loop)}")
        return
    try:
        _drive(project, loop, as_json)
    except Problem:
        if not journal.find(project, loop.name).steps:
            _drop(project, loop)
        raise


def _drive(project: Project, loop: Loop, as_json: bool) -> None:
    first = len(loop.steps)

    def tell(now: Loop) -> None:
        count = len(now.steps)
        _say(_heading(project, now) if count == first else _line(now, count, now.steps[-1]), err=as_json)

    try:
        loop = driver.drive(project, loop, tell)
    except KeyboardInterrupt:
        loop = journal.save(project, journal.find(project, loop.name).replace(ending="you stopped it"))
    _say(render.as_json(loop) if as_json else f"\n{_summary(project, loop)}")
    is_open_ended = loop.goal and loop.goal.target is None
    sys.exit(0 if loop.reached or (is_open_ended and loop.kept) else 1)


def _drop(project: Project, loop: Loop) -> None:
    with journal.alone(project, loop):
        bench.clear(project, journal.find(project, loop.name))
        if (git := Git(project)).commit(f"refs/heads/{loop.branch}"):
            git.run("branch", "-D", loop.branch)
    driver.withdraw_questions(project, loop)
    journal.forget(project, loop)


def _budget(old: Budget, given: dict[str, Any]) -> Budget:
    return old.replace(**{name: value for name, value in given.items() if value is not None})


def _heading(project: Project, loop: Loop) -> str:
    lines = [f"{loop.name}: {loop.agent} on {loop.branch}, at most {plural(loop.budget.steps, 'step')}"]
    lines[0] += "" if loop.best is None else f", from {loop.best:g}"
    lines += [f"Models, the weakest first: {', '.join(loop.models)}"] if loop.models[1:] else []
    if loop.goal:
        fixed = ", ".join(protected(loop.goal, project.root)) or "no file. If some do the measuring, give --protect"
        lines.append(f"Protected as the measure: {fixed}")
    return "\n".join(lines)


def _line(loop: Loop, number: int, step: Step) -> str:
    what = step.about.removeprefix(f"{loop.flow}, ") if loop.flow else "" if step.result == "asked" else step.said
    model = step.model if loop.models[1:] else ""
    parts = (one_line(what, 60), one_line(step.why, 140), model, step.run and f"run {step.run[:8]}")
    return f"{number:>3} {MARKS[step.result]} " + " · ".join(filter(None, parts))


def _ending(project: Project, loop: Loop) -> str:
    return loop.ending or ("running" if journal.is_running(project, loop) else "it was cut off")


def _summary(project: Project, loop: Loop) -> str:
    facts = [f"{len(loop.kept)} of {plural(len(loop.steps), 'step')} kept"]
    facts += [f"{loop.baseline:g} → {loop.best:g}"] if loop.goal and loop.kept else []
    facts += [f"{loop.seconds / 60:.1f} min", *([f"${loop.cost:.2f}"] if loop.cost else [])]
    lines, answered = [f"{loop.name}: {_ending(project, loop)}. {' · '.join(facts)}"], driver.answers(project, loop)
    for text in (text for text in loop.questions if text not in answered and not loop.reached):
        lines += [
            f"Question: {text}",
            f'  Answer:  nosayso inbox resolve {driver.question_id(loop, text)[:8]} --note "..."',
        ]
    if loop.kept:
        lines += [f"  Read it: git diff {loop.start[:12]} {loop.branch}", f"  Take it: git merge {loop.branch}"]
    lines += [] if loop.reached else [f"  Go on:   nosayso loop resume {loop.name}{_more(loop)}"]
    return "\n".join([*lines, f"  Drop it: nosayso loop remove {loop.name}"])


def _more(loop: Loop) -> str:
    """The options without which a resumed loop would stop at once."""
    spent = {"steps": len(loop.steps), "minutes": loop.seconds / 60, "cost": loop.cost}
    limits = loop.budget.fields()
    return "".join(f" --{name} {math.ceil(2 * used)}" for name, used in spent.items() if used >= (limits[name] or 1e18))


def _say(*lines: str, err: bool = False) -> None:
    click.echo(render.inert("\n".join(lines)), err=err)
