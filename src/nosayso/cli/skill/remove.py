from __future__ import annotations

import click

from nosayso.cli.shared import dry_run_option, json_option
from nosayso.cli.skill import finish, library_here, user_option
from nosayso.teach.skills import editing
from nosayso.teach.skills.skill import plain_name


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--all", "everything", is_flag=True, help="Every skill that is as it was installed.")
@user_option
@dry_run_option
@json_option
def command(names: tuple[str, ...], everything: bool, user: bool, dry_run: bool, as_json: bool) -> None:
    """Take installed skills out, with their copies. One that somebody has written or edited stays."""
    if not (names or everything):
        raise click.UsageError("Name a skill, or give --all.")
    library, chosen = library_here(user), [plain_name(name) for name in names]
    if everything:
        chosen += editing.removable(library)
        library.engine_only = False
    editing.remove(library, chosen)
    finish(library, [f"Removed {', '.join(dict.fromkeys(chosen)) or 'nothing'}."], [], dry_run, as_json)
