from __future__ import annotations

import sys

import click

from nosayso.cli.shared import here, json_option, print_json
from nosayso.kernel.finding import plural
from nosayso.kernel.ledger import Ledger
from nosayso.log import find_run


@click.command()
@click.argument("run", required=False)
@json_option
def command(run: str | None, as_json: bool) -> None:
    """Find edited, dropped or reordered records in RUN, or in all of this working tree's runs."""
    project = here()
    ledgers = [find_run(project, run)] if run else Ledger.all_of(project)
    faults = {ledger: ledger.verify() for ledger in ledgers}
    damaged = [ledger for ledger in ledgers if faults[ledger]]
    if as_json:
        print_json([{"run": ledger.name, "ledger": ledger.file, "faults": faults[ledger]} for ledger in ledgers])
    else:
        for ledger in damaged:
            click.echo("\n    ".join([f"x {ledger.file}", *faults[ledger][:10]]))
        click.echo(f"{plural(len(ledgers), 'run')} in {project.root}: {len(damaged) or 'none'} damaged.")
    sys.exit(bool(damaged))
