"""`nosayso memory`. Like the commands above it, each of its own is a file that is imported when it is asked for."""

import click

from nosayso.cli import Commands

COMMANDS = {
    "Lessons": {
        "add": "Write down a lesson for later sessions.",
        "search": "Find the entries that bear on a question.",
        "show": "Print one entry, with its trust.",
        "verify": "Vouch for an entry, as a person or as a process.",
        "deprecate": "Retire an entry. It stays on file.",
        "promote": "Make a rule of an entry that a person has reviewed.",
        "lint": "Find entries that are broken, doubled or out of date.",
    },
}


@click.group(cls=Commands, sections=COMMANDS, package=__name__)
def command() -> None:
    """Lessons that reach the next session, the person and the team."""
