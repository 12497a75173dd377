"""`nosayso memory`. Like the commands above it, each of its own is a file that is imported when it is asked for."""

import click

from nosayso.cli import Commands

COMMANDS = {
    "Lessons": {
        "add": "Write down a lesson for later sessions.",
        "list": "List the entries, the newest first.",
        "search": "Find the entries that bear on a question.",
        "show": "Print one entry, with its trust.",
        "verify": "Vouch for an entry, as a person or as a process.",
        "deprecate": "Retire an entry. It stays on file.",
        "promote": "Make a rule of an entry that a person has reviewed.",
        "lint": "Find entries that are broken, doubled or out of date.",
    },
    "Progress": {
        "record": "Log that a task, change or phase began, ended or got stuck.",
        "log": "Print the progress log.",
        "flush": "Finish recording what was degraded.",
        "distil": "Draw draft lessons from the log.",
        "archive": "Move old events out of the log.",
    },
    "Team": {
        "sync": "Fetch the team's and your own bundles, and say what is new.",
        "share": "Propose one entry for a team's log.",
        "harvest": "Find what the team's projects have learned.",
        "curate": "Propose the harvest, with duplicates merged.",
        "prune": "Propose deprecating what has expired.",
        "index": "Share an index in SurrealDB.",
    },
}


@click.group(cls=Commands, sections=COMMANDS, package=__name__)
def command() -> None:
    """Lessons that reach the next session, the person and the team."""
