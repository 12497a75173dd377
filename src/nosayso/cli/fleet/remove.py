from __future__ import annotations

import click

from nosayso.cli.shared import answer, dry_run_option, json_option
from nosayso.fleet import registry


@click.command()
@click.argument("names", metavar="REPOSITORY...", nargs=-1, required=True)
@dry_run_option
@json_option
def command(names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Take repositories off the list, by name or by path. Nothing in them changes."""
    removed = registry.remove(names, dry_run)
    told = f"{'Would take' if dry_run else 'Took'} {', '.join(one.name for one in removed)} off the list."
    answer(as_json, {"repositories": removed}, told)
