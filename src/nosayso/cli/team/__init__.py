"""`nosayso team`."""

import click

from nosayso.cli.team import forming, looking, task


@click.group(commands=[forming.new, forming.install, looking.show, looking.lint, looking.export, task.group])
def command() -> None:
    """Give agents roles with paths of their own, and a board of tasks.

    \b
    Two commands set one up:
      nosayso team new "Add discount codes to the cart" --role reviewer
      nosayso team install
    """
