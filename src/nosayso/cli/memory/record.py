from __future__ import annotations

import json
import re
from typing import IO

import click

from nosayso.cli.memory.shared import shown
from nosayso.cli.shared import answer, dry_run_option, json_option, project_here
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json
from nosayso.memory import recorder
from nosayso.memory.progress import MOST_BYTES, STATUSES, Progress


@click.command()
@click.argument("status", required=False, type=click.Choice(STATUSES, case_sensitive=False))
@click.option("--task", default="", metavar="ID", help="The task that it is about.")
@click.option("--change", default="", metavar="ID", help="The change that it is about, or that the task is in.")
@click.option("--phase", default="", metavar="ID", help="The boundary is that of the smallest of these three.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that the work touched. Repeatable.")
@click.option(
    "--ran", "runs", multiple=True, metavar="COMMAND=STATUS", help="A check, and its exit status. Repeatable."
)
@click.option("--blocker", default="", metavar="TEXT", help="What stands in the way.")
@click.option("--next", "next_work", default="", metavar="TEXT", help="The very next thing to do.")
@click.option(
    "--id", "event_id", default="", metavar="ID", help="The event's id.  [default: one made from what the event says]"
)
@click.option(
    "--from", "source", type=click.File("rb"), metavar="FILE", help="A whole event as JSON, or - for standard input."
)
@dry_run_option
@json_option
def command(
    status: str | None,
    task: str,
    change: str,
    phase: str,
    files: tuple[str, ...],
    runs: tuple[str, ...],
    blocker: str,
    next_work: str,
    event_id: str,
    source: IO[bytes] | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Put the boundary of a task, a change or a phase in the progress log. Safe to repeat."""
    project, named = project_here(), {"task": task, "change": change, "phase": phase}
    if source and not (status or any(named.values())):
        event = _read(source)
    elif status and any(named.values()) and not source:
        event = Progress(
            next(filter(named.get, named)),
            status,
            phase,
            change,
            task,
            event_id,
            touched_files=[project.relative(file) or file for file in files],
            verification=list(map(_run, runs)),
            blocker=blocker,
            exact_next_work=next_work,
        )
    else:
        raise click.UsageError("Give a STATUS with --task, --change or --phase; or else --from alone.")
    recorded = recorder.record(project, event, dry_run)
    answer(as_json, recorded, ("Dry run: " if dry_run else "") + told(recorded))


def told(recorded: recorder.Recorded) -> str:
    lines = [f"{recorded.result} {shown(recorded.file)}"]
    if recorded.lesson:
        lines.append(f"  Drafted the lesson {recorded.lesson}")
    if recorded.cause:
        lines.append(
            f"  No lesson could be drawn: {one_line(recorded.cause, 400)}\n  `nosayso memory flush` tries again."
        )
    return "\n".join(lines)


def _read(source: IO[bytes]) -> Progress:
    data = source.read(8 * MOST_BYTES)  # Escapes and indentation do not count against the bound.
    try:
        if source.read(1):
            raise Problem(f"the event is refused: it is far over {MOST_BYTES:,} bytes. Shorten its summaries.")
        return Progress.read(json.loads(data))
    except (ValueError, RecursionError, Problem) as error:
        cause = error if isinstance(error, Problem) else f"this is not JSON ({error}). Mend it."
        raise Problem(f"{getattr(source, 'name', '-')}: {cause}") from error


def _run(given: str) -> Json:
    if not (run := re.fullmatch(r"(?s)(.+)=(-?\d{1,10})", given)):
        raise Problem(f'`--ran {one_line(given)}` has no exit status. Write it as --ran "pytest -q=0".')
    return {"command": run[1], "exitCode": int(run[2])}
