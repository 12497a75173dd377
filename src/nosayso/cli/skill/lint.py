from __future__ import annotations

import os
import sys

import click

from nosayso.cli.shared import here, json_option, print_json
from nosayso.cli.skill import user_option
from nosayso.kernel.finding import as_text, plural
from nosayso.kernel.render import inert
from nosayso.teach.generated import Plan
from nosayso.teach.place import Place
from nosayso.teach.skills import lint
from nosayso.teach.skills.library import Library


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True))
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@user_option
@json_option
def command(paths: tuple[str, ...], strict: bool, user: bool, as_json: bool) -> None:
    """Check the project's skills, or those at PATHS: the standard's rules, references, buckets and domain files."""
    library = Library(Plan(Place(None if user else here())))
    if paths:
        folders = [folder for path in paths for folder in lint.folders_at(path)]
    else:
        own = [f"{library.folder}/{name}" for name in library.names_in(library.folder)]
        folders = [library.place.file(folder) for folder in (*own, *library.unmanaged())]
        start = os.path.realpath(os.curdir)  # On Windows a mapped drive resolves to another.
        folders = folders if user else [os.path.relpath(folder, start) for folder in folders]
    findings = lint.check(library, folders)
    if as_json:
        print_json({"skills": folders, "findings": findings})
    else:
        summary = f"{plural(len(folders), 'skill')} checked: {plural(len(findings), 'finding')}."
        click.echo(inert(f"{as_text(findings)}\n{summary}".strip()))
    sys.exit(1 if any(strict or finding.action == "stop" for finding in findings) else 0)
