from __future__ import annotations

import click

from nosayso.cli.shared import answer, dry_run_option, json_option
from nosayso.fleet import registry
from nosayso.kernel.phrases import tilde
from nosayso.kernel.render.columns import columns


@click.command()
@click.argument("folders", metavar="[FOLDER]...", nargs=-1)
@dry_run_option
@json_option
def command(folders: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Put repositories on the list: this one, those named, or all those below a folder. Nothing in them changes."""
    added = registry.add(folders or ["."], dry_run)
    table = columns([one.name, tilde(one.path)] for one in added)
    done = f"Added {len(added) or 'none'}, which makes {len(registry.members())}. Next: nosayso fleet status"
    told = f"Would add {len(added) or 'none'}." if dry_run else done
    answer(as_json, {"repositories": added}, f"{table}\n\n{told}".lstrip("\n"))
