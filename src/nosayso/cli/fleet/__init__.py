"""`nosayso fleet`."""

import click

from nosayso.cli import Commands

_COMMANDS = {
    "Your repositories": {
        "add": "Put repositories on the list, or all those in a folder.",
        "remove": "Take repositories off the list.",
        "list": "Show the list.",
        "status": "Show each one's hooks, policy drift, audit trend and last run.",
        "audit": "Audit each one, and run none of its code.",
        "graph": "Show how they depend on each other and link to each other.",
    },
    "The team's policy": {
        "new": "Make a repository for the team's policy.",
        "sync": "Bring each one to the team's newest policy, on a branch.",
        "promote": "Propose one of this project's rules to the team, on a branch.",
    },
}


@click.group(cls=Commands, sections=_COMMANDS, package=__name__)
def command() -> None:
    """Oversee many repositories, and give them one team policy."""
