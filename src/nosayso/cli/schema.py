from __future__ import annotations

import click

from nosayso import schema
from nosayso.cli.setup_shared import change_lines
from nosayso.cli.shared import dry_run_option, here, print_json


@click.command()
@click.option("--write", is_flag=True, help="Put it beside the config, and name it on the config's first line.")
@dry_run_option
def command(write: bool, dry_run: bool) -> None:
    """Print the JSON Schema of .nosayso/config.toml, with which an editor completes and explains it.

    It names this project's rules too, so write it again after adding one, and after an upgrade.
    """
    project = here()
    if not (write or dry_run):
        print_json(schema.of(project), exact=True)
        return
    plan = schema.beside_config(project)
    if not dry_run:
        plan.apply()
    click.echo("\n".join(change_lines(plan.changes, project.root, dry_run)))
