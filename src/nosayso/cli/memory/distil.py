from __future__ import annotations

import click

from nosayso.cli.memory.shared import bundle_option, shown, sources
from nosayso.cli.shared import dry_run_option, here, json_option, print_json
from nosayso.kernel.finding import one_line
from nosayso.memory import copies, recorder, registry
from nosayso.memory.distil import distil
from nosayso.memory.noting import writable


@click.command()
@bundle_option
@dry_run_option
@json_option
def command(bundle: str | None, dry_run: bool, as_json: bool) -> None:
    """Draw draft lessons from the whole progress log. `record` does so for each event, in the project's bundle.

    With `--bundle personal` they go to your own, and are committed if that is in git. Pushing is left to you.
    """
    project, problems = here(), list[str]()
    source = sources(bundle)[0] if bundle else registry.named(project, "project")
    target = writable(source)
    lessons = list(distil(recorder.events(project, problems), target, dry_run=dry_run).values())
    if lessons and source.tier == "personal" and not dry_run:
        copies.commit(source, ["distilled", "index.md"], "Distil draft lessons")
    for problem in problems:
        click.echo(f"Skipped {one_line(problem, 400)}", err=True)
    if as_json:
        print_json([{"id": entry.id, "title": entry.title, "file": entry.document.file} for entry in lessons])
    else:
        lines = (f"{'Would draft' if dry_run else 'Drafted'} {shown(entry.document.file)}" for entry in lessons)
        click.echo("\n".join(lines) or "The log has no new lesson.")
