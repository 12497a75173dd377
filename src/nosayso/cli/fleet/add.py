from __future__ import annotations

import click

from nosayso.cli.fleet.shared import show
from nosayso.fleet import registry
from nosayso.kernel.phrases import tilde
from nosayso.kernel.render.columns import columns


@click.command()
@click.argument("folders", metavar="[FOLDER]...", nargs=-1)
def command(folders: tuple[str, ...]) -> None:
    """Put repositories on the list: this one, those named, or all those below a folder. Nothing in them changes."""
    added = registry.add(folders or ["."])
    table = columns([one.name, tilde(one.path)] for one in added)
    show(table, f"Added {len(added) or 'none'}, which makes {len(registry.members())}. Next: nosayso fleet status")
