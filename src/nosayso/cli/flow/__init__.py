"""`nosayso flow`."""

import click

from nosayso.cli import InOrder
from nosayso.cli.flow import looking, moving


@click.group(cls=InOrder, commands=[*moving.COMMANDS, *looking.COMMANDS])
def command() -> None:
    """Carry work that is larger than one turn from an intent to evidence."""
