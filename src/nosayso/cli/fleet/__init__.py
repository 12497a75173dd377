"""`nosayso fleet`."""

import click

from nosayso.cli import Commands

_COMMANDS = {
    "Your repositories": {
        "add": "Put repositories on the list, or all those in a folder.",
        "remove": "Take repositories off the list.",
        "list": "Show the list.",
        "status": "Show each one's hooks, policy drift, audit trend and last run.",
    },
}


@click.group(cls=Commands, sections=_COMMANDS, package=__name__)
def command() -> None:
    """Oversee many repositories, and give them one team policy."""
