from __future__ import annotations

import click

from nosayso.cli.fleet.shared import chosen, names_argument, remarks, show
from nosayso.cli.shared import json_option, print_json
from nosayso.fleet import drawing, graph


@click.command()
@names_argument
@click.option("--mermaid", is_flag=True, help="Print a Mermaid flowchart.")
@json_option
def command(names: tuple[str, ...], mermaid: bool, as_json: bool) -> None:
    """Show which projects depend on each other, share a policy, or link to each other's documents, and broken links."""
    if mermaid and as_json:
        raise click.UsageError("Give --mermaid or --json, not both.")
    found = graph.build(chosen(names))
    if as_json:
        print_json({"format": 1, **found.fields()})
    elif mermaid:
        show(drawing.as_mermaid(found))
    else:
        show(drawing.as_text(found), remarks((one["name"], one["problem"]) for one in found.projects if one["problem"]))
