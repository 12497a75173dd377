from __future__ import annotations

import click
import msgspec

from nosayso.cli.history_options import Chosen, history_options
from nosayso.cli.shared import here, json_option, limit_option, print_json
from nosayso.kernel.render import inert
from nosayso.learn.usage.report import report
from nosayso.learn.usage.text import VIEWS, text


@click.command()
@click.option(
    "--by",
    "views",
    multiple=True,
    type=click.Choice(VIEWS, case_sensitive=False),
    help="Show this view, whole. Repeatable.",
)
@limit_option("Rows in each table.")
@click.option("--delivery", is_flag=True, help="Show how fast and how soundly work gets into this repository.")
@history_options(everywhere=True)
@json_option
def command(views: tuple[str, ...], limit: int | None, delivery: bool, history: Chosen, as_json: bool) -> None:
    """Show where the agents' tokens and money went, from the transcripts on this machine."""
    if delivery:
        from nosayso.learn.delivery import as_text, measure

        figures = measure(here(), history.since)
        return print_json(figures) if as_json else click.echo(inert(as_text(figures)))
    found = report(*history)
    return click.echo(msgspec.json.format(msgspec.json.encode(found)) if as_json else inert(text(found, views, limit)))
