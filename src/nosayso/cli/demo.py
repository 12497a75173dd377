from __future__ import annotations

import click

from nosayso import demo
from nosayso.cli.shared import json_option, print_json


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Watch a false "done" refused and the real fix accepted.

    The agent is scripted. The hooks, git and the tests are real, in a scratch folder that is then removed.
    """
    if as_json:
        print_json(list(demo.play()))
        return
    for line in demo.play():
        colour = None if line.who != "nosayso" else "red" if line.refused else "green"
        text = click.style(line.text.replace("\n", f"\n{'':8}"), fg=colour)
        click.echo(f"{'':8}{text}\n" if colour else f"{click.style(f'{line.who:8}', bold=True)}{text}")
    click.echo("To have this in a project of yours, run `nosayso init` there.")
