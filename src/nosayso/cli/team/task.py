"""`nosayso team task`."""

from __future__ import annotations

import sys
from typing import Any

import click
import msgspec

from nosayso.cli import InOrder
from nosayso.cli.shared import here, json_option, print_json
from nosayso.cli.team.looking import active, role_of
from nosayso.kernel.finding import one_line
from nosayso.kernel.git import Git
from nosayso.kernel.policy import ROLE
from nosayso.kernel.render import inert
from nosayso.kernel.render.columns import columns
from nosayso.teach.teams import board
from nosayso.teach.teams.tasks import ENDED, Board, Move, Refused, Task

MOVES = {
    "start": ("Begin your task, or take one that has no owner.", ""),
    "block": ("Say that your task cannot go on.", "What it waits for."),
    "done": ("Finish your task.", "The evidence: what you ran, and what it showed."),
    "cancel": ("Drop a task. Without a role, any task.", ""),
    "handoff": ("Offer your task to another role. It stays yours until that one accepts.", "What is done and is left."),
    "accept": ("Take a task that is offered to you.", ""),
    "decline": ("Turn an offer down, or take your own back.", ""),
}
"""Each with its help, and with what its note must say if it needs one."""


def _filled(_context: click.Context, parameter: click.Parameter, value: str | None) -> str:
    if parameter.required and not (value or "").strip():
        raise click.MissingParameter(param=parameter)
    return (value or "").strip()


@click.group("task", cls=InOrder)
def group() -> None:
    """The team's tasks, shared by all worktrees.

    A change names the task's revision as you last read it, and is refused (exit 1) if the task has moved on.
    """


@group.command()
@click.argument("title", callback=_filled)
@click.option("--owner", default="", metavar="ROLE", help="Without one, the role that starts it owns it.")
@click.option("--after", multiple=True, type=int, metavar="TASK", help="A task that must end first. Repeatable.")
@json_option
def add(title: str, owner: str, after: tuple[int, ...], as_json: bool) -> None:
    """Put a task on the board."""
    team = active()
    with board.changing(here(), team.name) as tasks:
        task = tasks.add(title, role_of(team, owner), list(after))
    _print(tasks, task, as_json)


@group.command("list")
@click.option("--all", "with_ended", is_flag=True, help="Also those that are done or cancelled.")
@json_option
def list_tasks(with_ended: bool, as_json: bool) -> None:
    """List the tasks, each with its revision."""
    tasks = board.load(here(), active().name)
    shown = [task for task in tasks.tasks if with_ended or task.status not in ENDED]
    if as_json:
        print_json(msgspec.to_builtins(shown))
    elif shown:
        rows = [(task.id, task.revision, task.owner or "nobody", _state(tasks, task), task.title) for task in shown]
        click.echo(inert(columns(rows, ("task", "rev", "owner", "state", "title"))))
    else:
        click.echo("No task is open. `nosayso team task add` puts one on the board.")


@group.command()
@click.argument("number", type=int, metavar="TASK")
@json_option
def show(number: int, as_json: bool) -> None:
    """Show a task with its notes and hand-offs."""
    tasks = board.load(here(), active().name)
    task = tasks.task(number)
    _print(tasks, task, as_json)
    checkout = ""
    for step in () if as_json else task.steps:
        moved, checkout = step.checkout * (step.checkout != checkout), step.checkout
        click.echo(inert(f"  {step.at[:16]}Z  {step.verb}{f' by {step.by}' * bool(step.by)}  {moved}".rstrip()))
        for line in step.note.splitlines():
            click.echo(inert(f"      {line}"))


def _moving(verb: str, summary: str, needs: str) -> click.Command:
    @click.command(verb, help=summary)
    @click.argument("task", type=int)
    @click.option(
        "--rev", "revision", type=int, metavar="N", required=True, help="The task's revision, as you last read it."
    )
    @click.option(
        "--as",
        "by",
        metavar="ROLE",
        envvar=ROLE,
        required=verb != "cancel",
        callback=_filled,
        help=f"Yours, or ${ROLE}.",
    )
    @click.option("--note", required=bool(needs), callback=_filled, help=needs or "A remark to keep.")
    @json_option
    def command(by: str, as_json: bool, to: str = "", **given: Any) -> None:
        team = active()
        move = Move(verb, by=role_of(team, by), to=role_of(team, to), checkout=_checkout(), **given)
        try:
            with board.changing(here(), team.name) as tasks:
                task = tasks.move(move)
        except Refused as error:
            click.echo(f"nosayso: {error}", err=True)
            sys.exit(1)
        _print(tasks, task, as_json)

    if verb == "handoff":
        command.params.append(
            click.Option(["--to"], required=True, callback=_filled, metavar="ROLE", help="The receiver.")
        )
    return command


for _verb, _texts in MOVES.items():
    group.add_command(_moving(_verb, *_texts))


def _checkout() -> str:
    if not here().top:
        return ""
    git = Git(here())
    place = f"on {git.text('branch', '--show-current') or 'no branch'} at {git.commit('HEAD')[:10] or 'no commit'}"
    return one_line(place) + f", with uncommitted work in {one_line(git.top)}" * bool(git.text("status", "--porcelain"))


def _state(tasks: Board, task: Task) -> str:
    awaited = tasks.awaited(task) if task.status not in ENDED else []
    waits = f", after {' '.join(map(str, awaited))}" * bool(awaited)
    return task.status + waits + f", offered to {task.offered_to}" * bool(task.offered_to)


def _print(tasks: Board, task: Task, as_json: bool) -> None:
    if as_json:
        print_json(msgspec.to_builtins(task))
    else:
        facts = f"revision {task.revision}, {task.owner or 'no owner'}, {_state(tasks, task)}"
        click.echo(inert(f"Task {task.id} ({facts}): {task.title}"))
