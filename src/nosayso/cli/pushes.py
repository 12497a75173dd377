from __future__ import annotations

import time

import click

from nosayso.cli.shared import here, json_option, limit_option, print_json
from nosayso.githooks.push import recorded
from nosayso.kernel.render import inert


@click.command()
@limit_option("Pushes to list.", 10)
@json_option
def command(limit: int, as_json: bool) -> None:
    """List the pushes that the git hook let through, each with its receipt and the command that takes it back."""
    pushes = recorded(here())[::-1][:limit]
    if as_json:
        print_json([push.fields() | {"way_back": push.way_back} for push in pushes])
        return
    for push in pushes:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(push.time))
        title = f"{when}  {push.remote} {push.ref}  {push.rollback[:10] or 'new'} → {push.pushed[:10] or 'deleted'}"
        click.echo(inert("\n    ".join([title, *push.receipt.splitlines(), push.way_back])))
    if not pushes:
        click.echo("No push is on record. Those made after `nosayso init --git-hooks` are listed here.")
