from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress

import click

from nosayso.cli.memory.shared import bundle_option, shown, sources
from nosayso.cli.shared import here, json_option, print_json
from nosayso.kernel import render
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.memory import indexing, shared_index
from nosayso.memory.embeddings import MODEL, Model
from nosayso.memory.index import Index
from nosayso.memory.listing import described
from nosayso.memory.registry import Source
from nosayso.memory.search import first, search

UNASKED = 500
"""The most entries that are embedded without `--embeddings`, which takes some seconds."""


@click.command()
@click.argument("query", nargs=-1, required=True)
@bundle_option
@click.option(
    "--limit", "-n", type=click.IntRange(1, 1000), default=10, metavar="N", help="At most so many; 10 unless given."
)
@click.option("--all", "everything", is_flag=True, help="Deprecated entries too.")
@click.option(
    "--embeddings/--no-embeddings", default=None, help="Search by meaning too. By default, if the model is here."
)
@click.option(
    "--model", default=MODEL, envvar="NOSAYSO_EMBEDDINGS", metavar="NAME", help="On Hugging Face, or a folder."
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
    """List the entries that bear on QUERY, the best first.

    \b
    Examples:
      nosayso memory search "why do the migration tests fail"
      nosayso memory search revenue --bundle ../knowledge --limit 3 --json
    """
    project = here()
    with ExitStack() as stack:
        bundles = sources(bundle) + ([] if bundle else _shared(project, " ".join(query), stack))
        indexes = [stack.enter_context(closing(Index(one))) for one in bundles if os.path.isdir(one.folder)]
        for absent in (one for one in bundles if one.url and not os.path.isdir(one.checkout)):
            click.echo(f"nosayso: searched without `{absent.name}`. `nosayso memory sync` fetches it.", err=True)
        for problem in (problem for index in indexes for problem in indexing.current(index).problems()):
            click.echo(render.inert(f"nosayso: skipped {shown(problem)}"), err=True)
        meaning = Model(model, download=True) if embeddings else _ready(model, indexes) if embeddings is None else None
        hits = search(" ".join(query), indexes, limit, () if everything else ("deprecated",), meaning)
        results = [described(hit, project) for hit in first(hits, limit)]
    if as_json:
        print_json(results)
    else:
        nothing = "Nothing matches." if indexes else "There is no memory here yet. Begin with `nosayso memory add`."
        click.echo(render.inert("\n\n".join(map(_text, results)) or nothing))


def _shared(project: Project, question: str, stack: ExitStack) -> list[Source]:
    index = shared_index.SharedIndex(project)
    try:
        return [stack.enter_context(index.answers(question))] if index.is_connected else []
    except Problem as problem:
        click.echo(render.inert(f"nosayso: searched without the shared index: {problem}"), err=True)
        return []


def _ready(name: str, indexes: Sequence[Index]) -> Model | None:
    """Nothing is downloaded, and no long wait begun, unless it is asked for."""
    with suppress(Problem):
        model = Model(name)
        if sum(len(model.lacking(index)) for index in indexes) <= UNASKED:
            return model
    return None


def _text(result: Json) -> str:
    marks = [result["trust"], result["tier"] and result["bundle"], result["status"] != "stable" and result["status"]]
    marks += [
        result["expired"] and "expired",
        result["changed"] and f"possibly stale: {result['changed'][0]} has changed",
    ]
    lines = [result["title"], one_line(result["summary"], 116), f"{result['id']} ({', '.join(filter(None, marks))})"]
    return "\n  ".join(filter(None, lines))
