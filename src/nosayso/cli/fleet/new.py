from __future__ import annotations

import click

from nosayso.cli.shared import answer, deed, dry_run_option, json_option
from nosayso.fleet import starting
from nosayso.kernel import project
from nosayso.kernel.process import quote


@click.command()
@click.argument("folder")
@click.option(
    "--from",
    "model",
    type=click.Path(exists=True, file_okay=False),
    metavar="PROJECT",
    help="Begin with this project's config, rules, instructions and skills.",
)
@dry_run_option
@json_option
def command(folder: str, model: str | None, dry_run: bool, as_json: bool) -> None:
    """Make FOLDER a git repository that holds a team's policy."""
    files = starting.files(project.find(model) if model else None)
    starting.start(folder, files, dry_run)
    made = "\n".join(f"{deed('create', not dry_run)} {folder}/{path}" for path in files)
    advice = f"""\
Edit it and commit. Then have your repositories extend it:
  nosayso fleet sync --extend {quote(folder)}
For a team, push it first, and give its address in the folder's place."""
    answer(as_json, {"folder": folder, "files": list(files)}, made if dry_run else f"{made}\n\n{advice}")
