"""The commands that change a flow. Each imports its part late, to spare `--help` and those that only look."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from nosayso.cli.shared import dry_run_option, here, json_option
from nosayso.flow.routes import SIZES
from nosayso.kernel import render
from nosayso.kernel.redact import redact

if TYPE_CHECKING:
    from nosayso.flow.machine import Move


def _tell(move: Move, as_json: bool) -> None:
    shown = {
        "done": move.done,
        "faults": [f.fields() for f in move.faults],
        "waypoint": move.waypoint and move.waypoint.fields(),
    }
    click.echo(render.as_json(shown) if as_json else render.inert(redact(move.text)))
    sys.exit(bool(move.faults))


@click.command()
@click.argument("intent", nargs=-1)
@click.option(
    "--route", default="", metavar="ROUTE", help="The stages to go through.  [default: chosen by the intent's words]"
)
@click.option("--size", type=click.Choice(SIZES, case_sensitive=False), help="A smaller one skips stages.")
@click.option("--name", default="", metavar="NAME", help="What to call it.  [default: the intent's first words]")
@click.option("--change", default="", metavar="NAME", help="Take up an OpenSpec change or a task list that exists.")
@click.option(
    "--check", "checks", multiple=True, metavar="COMMAND", help="Must pass before the flow finishes. Repeatable."
)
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
    from nosayso.flow import starting

    wish = starting.Intent(" ".join(intent) or change, route, size or "", name, change, checks, relation or "")
    _tell(starting.start(here(), wish, dry_run), as_json)


@click.command("next")
@click.option("--note", default="", metavar="TEXT", help="Account for a changed plan or test, or a task done already.")
@json_option
def advance(note: str, as_json: bool) -> None:
    """Close the present step on evidence, and print the next.

    Runs the task's own check and the project's checks. Exits 1, and says what is missing, if the step stays open.
    """
    from nosayso.flow import machine

    _tell(machine.advance(here(), note.strip()), as_json)


@click.command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--reason", required=True, metavar="TEXT", help="Why, for the record.")
@json_option
def widen(paths: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Let the present task write more files.

    PATHS are patterns as in .gitignore, from the project's root.
    """
    from nosayso.flow import steering

    _tell(steering.widen(here(), paths, reason), as_json)


@click.command()
@click.argument("text")
@click.option("--check", required=True, metavar="COMMAND", help="Passes when the goal is met.")
@json_option
def goal(text: str, check: str, as_json: bool) -> None:
    """Add a goal that must be met before the flow finishes."""
    from nosayso.flow import steering

    _tell(steering.add_goal(here(), text, check), as_json)


@click.command()
@click.argument("question")
@json_option
def ask(question: str, as_json: bool) -> None:
    """Set the present step aside with a question for the person."""
    from nosayso.flow import steering

    _tell(steering.ask(here(), question), as_json)


@click.command()
@click.argument("words", metavar="[NUMBER] ANSWER", nargs=-1, required=True)
@json_option
def answer(words: tuple[str, ...], as_json: bool) -> None:
    """Answer a question, which frees its step."""
    from nosayso.flow import steering

    is_numbered = words[0].isdecimal() and len(words) > 1
    _tell(steering.answer(here(), " ".join(words[is_numbered:]), int(words[0]) if is_numbered else 0), as_json)


@click.command()
@click.argument("reason")
@json_option
def skip(reason: str, as_json: bool) -> None:
    """Pass over the present stage. Only a person may."""
    from nosayso.cli.person import require_person
    from nosayso.flow import steering

    require_person("Skipping a stage")
    _tell(steering.skip(here(), reason), as_json)


@click.command()
@click.argument("reason", default="")
@json_option
def pause(reason: str, as_json: bool) -> None:
    """Put the active flow by, and lift its write scope."""
    from nosayso.flow import steering

    _tell(steering.pause(here(), reason), as_json)


@click.command()
@click.argument("name", default="", metavar="[FLOW]")
@json_option
def resume(name: str, as_json: bool) -> None:
    """Go on with FLOW, or with the flow paused last."""
    from nosayso.flow import steering

    _tell(steering.resume(here(), name), as_json)


@click.command()
@click.argument("reason")
@click.option("--name", default="", metavar="FLOW", help="Which flow.  [default: the active flow]")
@json_option
def cancel(reason: str, name: str, as_json: bool) -> None:
    """End a flow and its children unfinished."""
    from nosayso.flow import steering

    _tell(steering.cancel(here(), reason, name), as_json)


@click.command()
@json_option
def mend(as_json: bool) -> None:
    """Go on from the sound part of a damaged state file."""
    from nosayso.flow import store
    from nosayso.flow.machine import Move

    project = here()
    _tell(Move(list(store.mend(project) if store.files(project) else ()) or ["Nothing is damaged."]), as_json)


COMMANDS = (start, advance, widen, goal, ask, answer, skip, pause, resume, cancel, mend)
