from __future__ import annotations

import click

from nosayso.cli.memory.shared import tell
from nosayso.cli.shared import answer, here, json_option, limit_option
from nosayso.memory.listing import listing
from nosayso.memory.lookup import as_text


@click.command()
@limit_option("Entries to list.", 20, most=100_000)
@click.option("--all", "everything", is_flag=True, help="Deprecated entries too.")
@json_option
def command(limit: int, everything: bool, as_json: bool) -> None:
    """List the entries, the last confirmed first."""
    entries, problems = listing(here())
    for problem in problems:
        tell(problem)
    shown = [entry for entry in entries if everything or entry["status"] != "deprecated"][:limit]
    answer(as_json, shown, "\n\n".join(map(as_text, shown)) or "There is no entry. Begin with `nosayso memory add`.")
