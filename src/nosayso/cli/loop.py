from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import click

from nosayso.cli import InOrder
from nosayso.cli.shared import Number, answer, dry_run_option, here, json_option, print_json
from nosayso.flow.run import Run
from nosayso.harnesses.headless import EFFORTS
from nosayso.kernel import render
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project
from nosayso.kernel.render.columns import columns
from nosayso.loop import driver, journal, models, report, starting
from nosayso.loop.journal import Budget, Goal, Loop

USUAL = Budget(steps=20, patience=3, step_minutes=30)
Command = Callable[..., None]


def budget_options(command: Command) -> Command:
    whole, some = Number(int, 1), Number(float, 0.001)
    for name, kind, text in (
        ("--step-minutes", some, f"For one turn of the agent, and one measuring.  [default: {USUAL.step_minutes:g}]"),
        ("--patience", whole, f"Steps in a row that may come to nothing.  [default: {USUAL.patience}]"),
        ("--cost", some, "Start no step once this many dollars are spent."),
        ("--minutes", some, "For all the steps."),
        ("--steps", whole, f"The most steps.  [default: {USUAL.steps}]"),
    ):
        command = click.option(name, type=kind, help=text)(command)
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
            help="Repeatable, the weakest first. With several, or `auto`, each step gets the one that it needs.",
        ),
        click.option("--agent", default="", metavar="AGENT", help="Which one, if several have hooks here."),
    ):
        command = option(command)
    return dry_run_option(budget_options(command))


@click.group(cls=InOrder)
def command() -> None:
    """Drive a headless agent on a branch of its own, and keep only the steps that pass."""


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
@click.option("--target", type=Number(float), help="Stop once it is this good.")
@click.option("--margin", type=Number(float, 0), default=0, help="A gain must exceed this, to rule out noise.")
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
@click.argument("name", required=False, metavar="[LOOP]")
@budget_options
def resume(name: str | None, as_json: bool, **budget: Any) -> None:
    """Go on after a kill, an answer or a stop. A budget that is given takes the old one's place."""
    project = here()
    loop = journal.find(project, name)
    starting.agent_for(project, loop.agent)
    starting.require_own_branch(project, loop)
    _drive(project, loop.replace(budget=_budget(loop.budget, budget), resumed_at=len(loop.steps)), as_json)


@command.command()
@click.argument("name", required=False, metavar="[LOOP]")
@json_option
def status(name: str | None, as_json: bool) -> None:
    """List the loops, or show the steps of one."""
    project = here()
    loops = [journal.find(project, name)] if name else journal.every(project)
    if as_json:
        print_json(loops[0] if name else loops)
    elif name:
        steps = (report.step_line(loops[0], at, step) for at, step in enumerate(loops[0].steps, 1))
        _say(*steps, report.summary(project, loops[0]))
    else:
        rows = [(one.name, one.agent, len(one.steps), len(one.kept), report.standing(project, one)) for one in loops]
        _say(columns(rows, ("loop", "agent", "steps", "kept", "state")) if rows else "No loop has run here.")


@command.command()
@click.argument("name", metavar="LOOP")
@dry_run_option
@json_option
def remove(name: str, dry_run: bool, as_json: bool) -> None:
    """Delete a loop's branch and its record."""
    project = here()
    loop = journal.find(project, name)
    tip = Git(project).commit(loop.ref)
    if not dry_run:
        driver.drop(project, loop)
    way_back = f" `git branch NAME {tip[:12]}` brings its commits back." if tip not in ("", loop.start) else ""
    told = f"Would drop {loop.branch}." if dry_run else f"Dropped {loop.branch}.{way_back}"
    answer(as_json, {"name": loop.name, "branch": loop.branch, "commit": tip}, told)


def _start(project: Project, about: str, work: dict[str, Any], dry_run: bool, as_json: bool, **options: Any) -> None:
    head, agent = starting.first_commit(project, "flow" in work), starting.agent_for(project, options.pop("agent"))
    given = {name: options.pop(name) for name in ("shell", "setup")}
    given["models"] = models.models_for(project.root, agent, options.pop("models"))
    if effort := options.pop("effort"):
        starting.require_effort(agent)
        given["effort"] = effort
    loop = Loop(journal.new_name(project, about), agent, _budget(USUAL, options), head, head, **work, **given)
    if dry_run:
        _say(render.as_json(loop) if as_json else f"Would start {report.heading(project, loop)}")
        return
    try:
        _drive(project, loop, as_json)
    except Problem:
        if not journal.find(project, loop.name).steps:
            driver.drop(project, loop)
        raise


def _drive(project: Project, loop: Loop, as_json: bool) -> None:
    first = len(loop.steps)

    def tell(now: Loop) -> None:
        count = len(now.steps)
        line = report.heading(project, now) if count == first else report.step_line(now, count, now.steps[-1])
        _say(line, err=as_json)

    try:
        loop = driver.drive(project, loop, tell)
    except KeyboardInterrupt:
        loop = journal.save(project, journal.find(project, loop.name).replace(ending="you stopped it"))
    _say(render.as_json(loop) if as_json else f"\n{report.summary(project, loop)}")
    is_open_ended = loop.goal and loop.goal.target is None
    sys.exit(0 if loop.reached or (is_open_ended and loop.kept) else 1)


def _budget(old: Budget, given: dict[str, Any]) -> Budget:
    return old.replace(**{name: value for name, value in given.items() if value is not None})


def _say(*lines: str, err: bool = False) -> None:
    click.echo(render.inert("\n".join(lines)), err=err)
