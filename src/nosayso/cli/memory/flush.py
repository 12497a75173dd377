from __future__ import annotations

import sys

import click

from nosayso.cli.memory.record import told
from nosayso.cli.shared import dry_run_option, here, json_option, print_json
from nosayso.memory import recorder


@click.command()
@dry_run_option
@json_option
def command(dry_run: bool, as_json: bool) -> None:
    """Finish recording the events that were degraded, or killed half way. Exits 2 if one is degraded still."""
    results = recorder.flush(here(), dry_run)
    print_json(results) if as_json else click.echo("\n".join(map(told, results)) or "No event is waiting.")
    sys.exit(2 if any(one.cause for one in results) else 0)
