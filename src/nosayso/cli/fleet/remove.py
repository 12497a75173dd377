from __future__ import annotations

import click

from nosayso.cli.fleet.shared import show
from nosayso.fleet import registry


@click.command()
@click.argument("names", metavar="REPOSITORY...", nargs=-1, required=True)
def command(names: tuple[str, ...]) -> None:
    """Take repositories off the list, by name or by path. Nothing in them changes."""
    show(f"Took {', '.join(one.name for one in registry.remove(names))} off the list.")
