from __future__ import annotations

import sys

import click

from nosayso.cli.memory.record import told
from nosayso.cli.shared import answer, dry_run_option, here, json_option
from nosayso.memory import recorder


@click.command()
@dry_run_option
@json_option
def command(dry_run: bool, as_json: bool) -> None:
    """Finish recording the events that were degraded, or killed half way. Exits 2 if one is degraded still."""
    results = recorder.flush(here(), dry_run)
    answer(as_json, results, "\n".join(map(told, results)) or "No event is waiting.")
    sys.exit(2 if any(one.cause for one in results) else 0)
