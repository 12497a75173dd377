from __future__ import annotations

import os
import sys
from collections.abc import Iterator

import click

from nosayso.cli.memory.index import told
from nosayso.cli.memory.shared import shown
from nosayso.cli.shared import Number, answer, dry_run_option, here, json_option, print_json
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project
from nosayso.kernel.render.columns import columns
from nosayso.memory import copies, news, registry, sync
from nosayso.memory.shared_index import Delivery, SharedIndex

timeout_option = click.option(
    "--timeout",
    "seconds",
    type=Number(float, 0.1, 3600),
    default=sync.SECONDS,
    metavar="SECONDS",
    show_default=True,
    help="Time for all the remotes.",
)


@click.command()
@timeout_option
@click.option("--reset", is_flag=True, help="Clone each team's repository anew, even if its history was rewritten.")
@click.option("--check", is_flag=True, help="Contact nobody: print the receipt, and exit 1 unless it is fresh.")
@dry_run_option
@json_option
def command(seconds: float, reset: bool, check: bool, dry_run: bool, as_json: bool) -> None:
    """Clone or fast-forward the bundles in the registry, and say what is new. No commit is pushed.

    Offline, the last copy serves. Exits 1 only if a required bundle has no copy.
    """
    project = here()
    if dry_run:
        remote = list(filter(copies.has_remote, registry.checked(project)))
        lines = [f"Would fetch {one.url or 'origin'} into {one.checkout}" for one in remote]
        answer(as_json, remote, "\n".join(lines) or "No bundle has a remote.")
        return
    receipt = sync.receipt(project) if check else sync.sync(project, seconds, reset)
    index = SharedIndex(project)
    delivery = _delivery(index) if index.is_connected and not check else None
    if as_json:
        print_json(receipt.fields() | {"index": delivery})
    else:
        click.echo("\n".join([*_lines(receipt), *([told(delivery)] if delivery else [])]))
    if _is_exposed(project, local := registry.files(project)[-1]):
        click.echo(f"! {shown(local)} is yours alone. Add it to .gitignore.", err=True)
    sys.exit(bool(receipt.faults))


def _is_exposed(project: Project, file: str) -> bool:
    return bool(project.top) and os.path.exists(file) and not Git(project).text("check-ignore", "--", file)


def _delivery(index: SharedIndex) -> Delivery:
    try:
        return index.push()
    except OSError as error:  # An agent's sandbox may forbid the outbox.
        return Delivery(index.url, cause=str(error))


def _lines(receipt: sync.Receipt) -> Iterator[str]:
    yield columns((row.name, row.tier, row.status, row.commit[:7], _remarks(row)) for row in receipt.sources)
    for row in receipt.sources:
        if entries := (row.news or {}).get("entries"):
            yield f"\nIn {row.name}:"
            yield columns(("-", one["kind"], one["title"], one["id"]) for one in entries)
    yield from (f"! {row.name}: {one_line(row.cause, 400)}" for row in receipt.sources if row.cause)
    yield from (f"x {fault}" for fault in receipt.faults)


def _remarks(row: sync.Row) -> str:
    remarks = (
        news.summary(row.news or {}) or (row.status == "current" and "nothing new"),
        row.status in ("offline", "diverged") and "the last copy serves",
        row.unpushed and f"{plural(row.unpushed, 'commit')} for you to push",
        row.uncommitted and f"{plural(row.uncommitted, 'file')} to commit",
    )
    return "; ".join(map(str, filter(None, remarks)))
