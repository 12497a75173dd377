from __future__ import annotations

import click

from nosayso.cli.shared import dry_run_option, json_option
from nosayso.cli.skill import finish, library_here, user_option
from nosayso.teach.skills import editing, standard
from nosayso.teach.skills.skill import BUCKETS, PRODUCT


@click.command()
@click.argument("name")
@click.option("--description", required=True, help="What it does, and when to use it. Agents choose by this alone.")
@click.option(
    "--bucket",
    type=click.Choice(BUCKETS, case_sensitive=False),
    default=PRODUCT,
    show_default=True,
    help="What kind of skill it is.",
)
@click.option("--domain", "domains", multiple=True, metavar="NAME", help="Add a file for one kind of task. Repeatable.")
@user_option
@dry_run_option
@json_option
def command(
    name: str, description: str, bucket: str, domains: tuple[str, ...], user: bool, dry_run: bool, as_json: bool
) -> None:
    """Begin the skill NAME in .nosayso/skills."""
    library = library_here(user)
    skill = editing.new(library, name, description, bucket, domains)
    for _, cause in standard.faults(skill.text, name):
        raise click.BadParameter(cause, param_hint="--description")
    file = library.place.file(skill.file) if user else skill.file
    finish(library, [f"Created {file}. Edit it, then run `nosayso sync{' --user' * user}`."], [], dry_run, as_json)
