from __future__ import annotations

import os
import time

import click

from nosayso.cli.shared import dry_run_option, here, json_option, writable_state
from nosayso.handoff import file, offer, record, wording
from nosayso.handoff.record import Drift, Handoff, Note, Trail
from nosayso.kernel import policy, render, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.log import find_run


@click.command()
@click.argument("run", required=False)
@click.option("--note", metavar="TEXT", help="Leave a next step in your own words. An empty one takes it back.")
@click.option("--write", is_flag=True, help=f"Write {file.NAME}, to commit for another machine.")
@dry_run_option
@json_option
def command(run: str | None, note: str | None, write: bool, dry_run: bool, as_json: bool) -> None:
    """Show the state, the next step and how to verify, for RUN or the last session that changed anything.

    The next session is told of unfinished work by itself, in any agent.

    \b
    Examples:
      nosayso handoff
      nosayso handoff --note "The parser is done. Next, the error messages." --write
    """
    project = here()
    if not project.bounded:
        raise Problem(f"{project.root} is no project. Go to one.")
    noted = record.note_of(project) if note is None else _leave(project, note, dry_run, write)
    rules, ledgers = policy.load(project), [find_run(project, run)] if run else offer.runs(project)
    handoff, drift, ending = None, Drift(), ""
    for ledger in ledgers:
        if (trail := record.trail_of(ledger)).acted or run:
            handoff, ending = record.of(project, rules, ledger, trail), _ending(ledger, trail)
            drift = record.drift_of(project, handoff)
            if run or handoff.files or handoff.passed or handoff.why:
                break
            handoff, drift = None, Drift()
    page = wording.page(handoff, drift, noted, rules, ending, offer.flow_step(project))
    unfinished = bool(page.next and not drift.overtaken) or bool(noted)
    with writable_state(project):
        path = file.write(project, file.text_of(project, page, unfinished), dry_run) if write else None
        carried = "" if handoff or noted or write else _carried(project)
    if as_json:
        facts = _facts(handoff) | {"unfinished": unfinished, "stale": drift.remark, "note": noted and noted.text}
        click.echo(render.as_json(page.fields() | facts | {"file": path and str(path), "carried": carried}))
    else:
        told = f"\n\n{'Would write' if dry_run else 'Wrote'} {os.path.relpath(path)}." if path else ""
        click.echo(render.inert(carried or page.text() + told))


def _leave(project: Project, text: str, dry_run: bool, write: bool) -> Note | None:
    note = record.new_note(text, time.time()) if text.strip() else None
    try:
        if not dry_run:
            state.save(record.note_file(project), note.fields() if note else {})
    except OSError as error:
        if not write:
            raise Problem(
                f"the note cannot be kept ({error.strerror}). With --write it goes in {file.NAME}."
            ) from error
    return note


def _ending(ledger: Ledger, trail: Trail) -> str:
    return "" if record.is_over(ledger, trail) else "is still at work" if trail.in_turn else "is still open"


def _facts(handoff: Handoff | None) -> dict[str, object]:
    return {"session": handoff and {k: v for k, v in handoff.fields().items() if k not in ("tree", "later")}}


def _carried(project: Project) -> str:
    if not (body := file.body(project)):
        return ""
    is_fresh = file.is_fresh(project, file.read(project)) or (project.top and file.is_last_word(project))
    return f"From {file.NAME}{'' if is_fresh else ', which is stale: the project has changed since'}.\n\n{body}"
