"""The commands that change a flow."""

from __future__ import annotations

import sys

import click

from nosayso.cli.shared import dry_run_option, here, json_option
from nosayso.flow import machine, starting, steering, store
from nosayso.flow.machine import Move
from nosayso.flow.routes import SIZES
from nosayso.kernel import render
from nosayso.kernel.redact import redact


def _tell(move: Move, as_json: bool = False) -> None:
    shown = {
        "done": move.done,
        "faults": [f.fields() for f in move.faults],
        "waypoint": move.waypoint and move.waypoint.fields(),
    }
    click.echo(render.as_json(shown) if as_json else render.inert(redact(move.text)))
    sys.exit(bool(move.faults))


@click.command()
@click.argument("intent", nargs=-1)
@click.option("--route", default="", metavar="NAME", help="By default, chosen by the intent's words.")
@click.option("--size", type=click.Choice(SIZES, case_sensitive=False), help="A smaller one skips stages.")
@click.option("--name", default="", help="By default, the intent's first words.")
@click.option("--change", default="", metavar="NAME", help="Take up an OpenSpec change or a task list that exists.")
@click.option("--check", "checks", multiple=True, metavar="COMMAND", help="Must pass before the flow finishes.")
@click.option("--child", "relation", flag_value="child", help="A part of the active flow, which waits for it.")
@click.option("--next", "relation", flag_value="next", help="A phase that begins when the active flow ends.")
@dry_run_option
@json_option
def start(
    intent: tuple[str, ...],
    route: str,
    size: str | None,
    name: str,
    change: str,
    checks: tuple[str, ...],
    relation: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Begin a flow, and print its first step."""
    wish = starting.Intent(" ".join(intent) or change, route, size or "", name, change, checks, relation or "")
    _tell(starting.start(here(), wish, dry_run), as_json)


@click.command("next")
@click.option("--note", default="", metavar="WHY", help="Account for a changed plan or test, or a task done already.")
@json_option
def advance(note: str, as_json: bool) -> None:
    """Close the present step on evidence, and print the next.

    Runs the task's own check and the project's checks. Exits 1, and says what is missing, if the step stays open.
    """
    _tell(machine.advance(here(), note.strip()), as_json)


@click.command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--reason", required=True, metavar="TEXT", help="Goes on the record.")
def widen(paths: tuple[str, ...], reason: str) -> None:
    """Let the present task write more files.

    PATHS are patterns as in .gitignore, from the project's root.
    """
    _tell(steering.widen(here(), paths, reason))


@click.command()
@click.argument("text")
@click.option("--check", required=True, metavar="COMMAND", help="Passes when the goal is met.")
def goal(text: str, check: str) -> None:
    """Add a goal that must be met before the flow finishes."""
    _tell(steering.add_goal(here(), text, check))


@click.command()
@click.argument("question")
@json_option
def ask(question: str, as_json: bool) -> None:
    """Set the present step aside with a question for the person."""
    _tell(steering.ask(here(), question), as_json)


@click.command()
@click.argument("words", metavar="[NUMBER] ANSWER", nargs=-1, required=True)
def answer(words: tuple[str, ...]) -> None:
    """Answer a question, which frees its step."""
    is_numbered = words[0].isdecimal() and len(words) > 1
    _tell(steering.answer(here(), " ".join(words[is_numbered:]), int(words[0]) if is_numbered else 0))


@click.command()
@click.argument("reason")
def skip(reason: str) -> None:
    """Pass over the present stage. Only a person may."""
    from nosayso.cli.person import require_person

    require_person("Skipping a stage")
    _tell(steering.skip(here(), reason))


@click.command()
@click.argument("reason", default="")
def pause(reason: str) -> None:
    """Put the active flow by, and lift its write scope."""
    _tell(steering.pause(here(), reason))


@click.command()
@click.argument("name", default="")
def resume(name: str) -> None:
    """Go on with NAME, or with the flow paused last."""
    _tell(steering.resume(here(), name))


@click.command()
@click.argument("reason")
@click.option("--name", default="", help="By default, the active flow.")
def cancel(reason: str, name: str) -> None:
    """End a flow and its children unfinished."""
    _tell(steering.cancel(here(), reason, name))


@click.command()
def mend() -> None:
    """Go on from the sound part of a damaged state file."""
    _tell(Move(list(store.mend(here())) or ["Nothing is damaged."]))


COMMANDS = (start, advance, widen, goal, ask, answer, skip, pause, resume, cancel, mend)
