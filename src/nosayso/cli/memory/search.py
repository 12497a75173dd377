from __future__ import annotations

import click

from nosayso.cli.memory.shared import bundle_option, sources, tell
from nosayso.cli.shared import here, json_option, limit_option, print_json
from nosayso.kernel import render
from nosayso.memory.lookup import Question, as_text, look_up


@click.command()
@click.argument("query", nargs=-1, required=True)
@bundle_option
@limit_option("Entries to list.", 10, most=1000)
@click.option("--all", "everything", is_flag=True, help="Deprecated entries too.")
@click.option(
    "--embeddings/--no-embeddings", default=None, help="Search by meaning too.  [default: if the model is here]"
)
@click.option(
    "--model",
    default="",
    metavar="NAME",
    help="The embedding model: on Hugging Face, or a folder.",
)
@json_option
def command(
    query: tuple[str, ...],
    bundle: str | None,
    limit: int,
    everything: bool,
    embeddings: bool | None,
    model: str,
    as_json: bool,
) -> None:
    """List the entries that bear on QUERY, the best first."""
    chosen = [] if bundle is None else sources(bundle)
    results = look_up(here(), Question(" ".join(query), limit, chosen, everything, embeddings, model), tell)
    if as_json:
        print_json(results or [])
    elif results is None:
        click.echo("There is no memory here yet. Begin with `nosayso memory add`.")
    else:
        click.echo(render.inert("\n\n".join(map(as_text, results)) or "Nothing matches."))
