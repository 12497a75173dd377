from __future__ import annotations

import os

import click

from nosayso.cli.fleet.shared import show
from nosayso.cli.shared import json_option, print_json
from nosayso.fleet import registry
from nosayso.kernel.phrases import tilde
from nosayso.kernel.render.columns import columns


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show the list of repositories."""
    members = registry.members()
    if as_json:
        print_json({"repositories": members})
        return
    rows = ([one.name, tilde(one.path), "" if os.path.isdir(one.path) else "gone"] for one in members)
    show(columns(rows) or "The fleet is empty. Fill it with `nosayso fleet add FOLDER`.")
