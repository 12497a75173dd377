from __future__ import annotations

import os
import time

import click

from nosayso.cli.shared import dry_run_option, json_option, print_json, project_here
from nosayso.handoff import file, offer, record, wording
from nosayso.handoff.record import Handoff, Note
from nosayso.kernel import policy, render, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.sandboxed import writable_state
from nosayso.log import find_run


@click.command()
@click.argument("run", required=False)
@click.option("--note", metavar="TEXT", help="Leave a next step in your own words. An empty one takes it back.")
@click.option("--write", is_flag=True, help=f"Write {record.FILE}, to commit for another machine.")
@dry_run_option
@json_option
def command(run: str | None, note: str | None, write: bool, dry_run: bool, as_json: bool) -> None:
    """Show the state, the next step and how to verify, for RUN or the last session that changed anything.

    The next session is told of unfinished work by itself, in any agent.
    """
    project = project_here()
    noted = record.note_of(project) if note is None else _leave(project, note, dry_run, write)
    rules, ledgers = policy.load(project), [find_run(project, run)] if run else offer.runs(project)
    if run and ledgers[0].folder != Ledger.of(project, ledgers[0].name).folder:
        raise Problem(f"the run {run} is a loop's, and left nothing here. See `nosayso loop status`.")
    with writable_state(project):
        handoff, drift, ending = offer.latest(project, rules, ledgers, is_named=bool(run))
        page = wording.page(handoff, drift, noted, rules, ending, offer.flow_step(project))
        unfinished = bool(page.next and not drift.overtaken) or bool(noted)
        path = file.write(project, file.text_of(project, page, unfinished), dry_run) if write else None
        carried = "" if handoff or noted or write else file.shown(project)
    if as_json:
        facts = _facts(handoff) | {"unfinished": unfinished, "stale": drift.remark, "note": noted and noted.text}
        print_json(page.fields() | facts | {"file": path and str(path), "carried": carried})
    else:
        name = path and os.path.relpath(path, os.path.realpath(os.curdir))  # A mapped drive resolves to another.
        told = f"\n\n{'Would write' if dry_run else 'Wrote'} {name}." if path else ""
        click.echo(render.inert(carried or page.text() + told))


def _leave(project: Project, text: str, dry_run: bool, write: bool) -> Note | None:
    note = record.new_note(text, time.time()) if text.strip() else None
    try:
        if not dry_run:
            state.save(record.note_file(project), note.fields() if note else {})
    except OSError as error:
        if not write:
            raise Problem(
                f"the note cannot be kept ({error.strerror}). With --write it goes in {record.FILE}."
            ) from error
    return note


def _facts(handoff: Handoff | None) -> dict[str, object]:
    return {"session": handoff and {k: v for k, v in handoff.fields().items() if k not in ("tree", "later")}}
