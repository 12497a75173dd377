from __future__ import annotations

import os
import sys

import click

from nosayso.cli.memory.shared import bundle_option, shown, sources
from nosayso.cli.shared import dry_run_option, here, json_option, print_json
from nosayso.kernel.errors import Problem
from nosayso.memory import noting, registry


@click.command()
@click.argument("text")
@click.option("--title", default="", help="Its heading.  [default: the first sentence]")
@click.option(
    "--about", multiple=True, metavar="PATH", help="A file or folder. Touching it recalls the lesson. Repeatable."
)
@click.option("--source", "evidence", multiple=True, metavar="URL", help="Where the evidence is. Repeatable.")
@click.option("--tag", "tags", multiple=True, help="Another word to find it by. Repeatable.")
@click.option("--type", "kind", default="Lesson", show_default=True, help="Such as Decision or Gotcha.")
@click.option("--expires", default="", metavar="WHEN", help="A date, or a span such as 90d, 6w, 3m or 1y.")
@click.option("--draft", is_flag=True, help="Keep it from agents until somebody has verified it.")
@bundle_option
@dry_run_option
@json_option
def command(
    text: str,
    title: str,
    about: tuple[str, ...],
    evidence: tuple[str, ...],
    tags: tuple[str, ...],
    kind: str,
    expires: str,
    draft: bool,
    bundle: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Write down a lesson in the project's memory. If TEXT is -, it is read from standard input."""
    project, text = here(), sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text
    if not (bundle or project.bounded):
        raise Problem(f"{project.root} is no project. Go to one, or keep the lesson with --bundle personal.")
    source = sources(bundle)[0] if bundle else registry.named(project, "project")
    entry = noting.draw_up(project, source, noting.Note(text, title, about, evidence, tags, kind, expires, draft))
    file = entry.document.file
    is_new = not os.path.exists(file)
    if is_new and not dry_run:
        noting.keep(source, entry)
    if as_json:
        print_json({"id": entry.id, "file": file, "new": is_new, "status": entry.status})
    elif not is_new:
        click.echo(f"{shown(file)} says that already{', and is deprecated' * (entry.status == 'deprecated')}.")
    else:
        click.echo(f"Would add {shown(file)}:\n\n{entry.document.text}" if dry_run else f"Added {shown(file)}")
