"""`nosayso team`."""

import click

from nosayso.cli import InOrder
from nosayso.cli.team import forming, looking, task


@click.group(
    cls=InOrder, commands=[forming.new, forming.install, looking.show, looking.lint, looking.export, task.group]
)
def command() -> None:
    """Give agents roles with paths of their own, and a board of tasks."""
