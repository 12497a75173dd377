from __future__ import annotations

import getpass
import re

import click

from nosayso.cli.memory.shared import bundle_option, find_entry
from nosayso.cli.person import require_person
from nosayso.cli.shared import answer, dry_run_option, here, json_option
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project
from nosayso.memory import trust
from nosayso.memory.entry import is_human
from nosayso.memory.noting import verified, writable


@click.command()
@click.argument("name", metavar="ID")
@click.option("--by", default="", metavar="ACTOR", help="process:NAME or TOOL/VERSION.  [default: you, a person]")
@bundle_option
@dry_run_option
@json_option
def command(name: str, by: str, bundle: str | None, dry_run: bool, as_json: bool) -> None:
    """Vouch that an entry holds, for the code as it is now. A draft becomes stable.

    A person's word makes it human-reviewed, and needs a terminal that no agent started. Any other makes it
    machine-confirmed. Editing the entry afterwards takes either away.
    """
    project = here()
    source, entry = find_entry(name, bundle)
    target, by = writable(source), by or _person(project)
    if not re.fullmatch(r"(?:human|process):\S.*|[^\s:/]+/\S+", by):
        raise Problem(f"`{by}` names no actor. Write process:NAME, TOOL/VERSION or human:NAME.")
    if entry.status == "deprecated":
        raise Problem(f"{entry.id} is deprecated. Add what holds now as a new entry.")
    if is_human(by) and not dry_run:
        try:
            require_person("reviewing an entry")
        except Problem as problem:
            raise Problem(f"{problem} A process can confirm it with --by process:NAME.") from problem
    after = verified(entry, by, project if source.tier else None)
    if not dry_run:
        if is_human(by):
            trust.record([after.seal])
        target.save(after)
    level = "human-reviewed" if is_human(by) else "machine-confirmed" if dry_run else trust.of(source, after)
    told = f"{entry.id} {'would be' if dry_run else 'is'} {level}."
    answer(as_json, {"id": entry.id, "by": by, "trust": level}, told)


def _person(project: Project) -> str:
    return f"human:{(project.top and Git(project).text('config', 'user.email')) or getpass.getuser()}"
