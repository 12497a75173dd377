from __future__ import annotations

import os

import click

from nosayso import demo
from nosayso.cli.shared import json_option, print_json
from nosayso.kernel import project


@click.command()
@click.option("--workbench", is_flag=True, help="Play a few more sessions, and open the Workbench on them.")
@click.option("--no-open", is_flag=True, help="With --workbench, only print its address.")
@json_option
def command(workbench: bool, no_open: bool, as_json: bool) -> None:
    """Watch a false "done" refused and the real fix accepted.

    The agent is scripted. The hooks, git and the tests are real, in a scratch folder that is then removed.
    """
    if workbench and as_json:
        raise click.UsageError("Give --workbench or --json, not both.")
    with demo.staged() as stage:
        if as_json:
            print_json(list(demo.play(stage)))
            return
        for line in demo.play(stage, in_full=workbench):
            _show(line)
        if workbench:
            from nosayso.cli.workbench import serve

            os.environ.update({name: stage.env[name] for name in ("NOSAYSO_STATE", "CLAUDE_CONFIG_DIR")})
            click.echo()
            serve(project.find(str(stage.root)), 0, no_open)
    click.echo("To have this in a project of yours, run `nosayso init` there.")


def _show(line: demo.Line) -> None:
    is_well = not (line.refused or line.text.startswith(("nosayso ✗", "nosayso ?")))
    colour = None if line.who != "nosayso" else "green" if is_well else "red"
    text = click.style(line.text.replace("\n", f"\n{'':8}"), fg=colour)
    click.echo(f"{'':8}{text}\n" if colour else f"{click.style(f'{line.who:8}', bold=True)}{text}")
