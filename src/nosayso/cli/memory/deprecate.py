from __future__ import annotations

import click

from nosayso.cli.memory.shared import bundle_option, find_entry
from nosayso.cli.shared import answer, dry_run_option, json_option
from nosayso.kernel.errors import Problem
from nosayso.memory.noting import writable


@click.command()
@click.argument("name", metavar="ID")
@click.option("--reason", default="", metavar="TEXT", help="Why it no longer holds.")
@click.option("--successor", default="", metavar="ID", help="The entry that takes its place.")
@bundle_option
@dry_run_option
@json_option
def command(name: str, reason: str, successor: str, bundle: str | None, dry_run: bool, as_json: bool) -> None:
    """Retire an entry. It is never recalled again, and `search --all` still finds it."""
    source, entry = find_entry(name, bundle)
    target, successor = writable(source), successor and find_entry(successor, bundle)[1].id
    if successor == entry.id:
        raise Problem("an entry cannot be its own successor. Name another, or none.")
    changes = entry.status != "deprecated" or bool(reason or successor)
    if changes and not dry_run:
        target.deprecate(entry, reason, successor)
    told = f"{'Would deprecate' if dry_run else 'Deprecated'} {entry.id}"
    answer(as_json, {"id": entry.id, "changed": changes}, told if changes else f"{entry.id} is deprecated already.")
