from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

import click

from nosayso.cli.person import require_person
from nosayso.cli.shared import here, json_option, print_json
from nosayso.inbox import listing
from nosayso.inbox.store import COMMIT, Item
from nosayso.kernel.finding import plural
from nosayso.kernel.redact import redact
from nosayso.kernel.render.columns import columns


@click.group(invoke_without_command=True)
@click.option("--resolved", is_flag=True, help="List what has been closed instead.")
@json_option
@click.pass_context
def command(context: click.Context, resolved: bool, as_json: bool) -> None:
    """List the agents' commits that await your review, and alerts."""
    if context.invoked_subcommand:
        return
    items = (listing.resolved if resolved else listing.waiting)(here())
    if as_json:
        print_json(items)
    elif not items:
        click.echo("Nothing has been resolved yet." if resolved else "Nothing is waiting.")
    else:
        click.echo("\n\n".join([*_tables(items), *([] if resolved else ["`nosayso inbox resolve ID` closes one."])]))


@command.command()
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option(
    "--kind", "kinds", multiple=True, metavar="KIND", help="Close all of this kind, such as `commit`. Repeatable."
)
@click.option("--all", "everything", is_flag=True, help="Close all that is waiting.")
@click.option("--note", default="", metavar="TEXT", help="A remark for the record, or the answer to a question.")
@json_option
def resolve(names: tuple[str, ...], kinds: tuple[str, ...], everything: bool, note: str, as_json: bool) -> None:
    """Close alerts, or mark commits as reviewed. Only a person at a terminal can do the second."""
    if not (names or kinds or everything):
        raise click.UsageError("Give an ID, --kind or --all.")
    project = here()
    waiting = listing.waiting(project)
    named = [listing.find(waiting, name) for name in names]
    chosen = [item for item in waiting if everything or item in named or item.kind in map(str.lower, kinds)]
    commits = sum(item.kind == COMMIT for item in chosen)
    if commits:
        require_person("reviewing a commit")
    closed = [listing.resolve(project, item, redact(note)) for item in chosen]
    if as_json:
        print_json(closed)
    else:
        click.echo(f"{plural(commits, 'commit')} reviewed, {plural(len(closed) - commits, 'alert')} closed.")


def _tables(items: Sequence[Item]) -> Iterator[str]:
    if commits := [item for item in items if item.kind == COMMIT]:
        rows = ([item.commit[:8], _when(item), item.agent, item.run[:8], _text(item)] for item in commits)
        yield columns(rows, ("commit", "made", "agent", "run", "subject"))
    if alerts := [item for item in items if item.kind != COMMIT]:
        rows = ([item.id[:8], _when(item), item.kind, item.run[:8], _text(item)] for item in alerts)
        yield columns(rows, ("alert", "raised", "kind", "run", "what"))


def _when(item: Item) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(item.time))


def _text(item: Item) -> str:
    place = "" if item.path in item.message else f"{item.path}:{item.line}  " if item.line else f"{item.path}  "
    return place + item.message + (f"  ({item.note})" if item.note else "")
