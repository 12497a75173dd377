from __future__ import annotations

import click

from nosayso.cli.memory.shared import shown
from nosayso.cli.shared import Number, dry_run_option, here, json_option, print_json
from nosayso.kernel.finding import plural
from nosayso.memory import recorder


@click.command()
@click.option(
    "--days",
    type=Number(int, 0, 36_500),
    default=recorder.ARCHIVE_DAYS,
    show_default=True,
    help="Keep this many days.",
)
@dry_run_option
@json_option
def command(days: int, dry_run: bool, as_json: bool) -> None:
    """Move events older than some days out of the progress log, into its archive. Their lessons stay."""
    project = here()
    moved, folder = recorder.archive(project, days, dry_run), shown(str(recorder.log_folder(project) / "archive"))
    if as_json:
        print_json([file.name for file in moved])
    else:
        click.echo(f"{'Would move' if dry_run else 'Moved'} {plural(len(moved), 'event')} to {folder}.")
