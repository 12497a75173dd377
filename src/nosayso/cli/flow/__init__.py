"""`nosayso flow`."""

import click

from nosayso.cli.flow import looking, moving


@click.group(commands=[*moving.COMMANDS, *looking.COMMANDS])
def command() -> None:
    """Carry work that is larger than one turn from an intent to evidence.

    \b
    Two commands do it all:
      nosayso flow start "Add discount codes to the cart"
      nosayso flow next
    """
