from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext

import click

from nosayso.cli.shared import dry_run_option, json_option
from nosayso.cli.skill import finish, library_here, user_option
from nosayso.kernel.finding import Finding
from nosayso.teach.skills import editing, stores
from nosayso.teach.skills.origins import Origin
from nosayso.teach.skills.skill import ENGINE, Skill


@click.command()
@click.argument("names", nargs=-1, metavar="[FOLDER|URL] [NAME]...")
@click.option("--ref", default="", metavar="REF", help="A commit, tag or branch of the repository. Its commit is kept.")
@click.option("--all", "everything", is_flag=True, help="Every skill of the source.")
@click.option(
    "--engine-only/--no-engine-only",
    default=None,
    help="Install the engine bucket, and give the agents only that and what it needs.",
)
@user_option
@dry_run_option
@json_option
def command(
    names: tuple[str, ...],
    ref: str,
    everything: bool,
    engine_only: bool | None,
    user: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Take skills from the bundle, or from a folder or a git repository. Run it again to update them.

    Nothing of a skill is run, and one that somebody has written or edited is never replaced.
    """
    source = names[0] if names and _is_source(names[0]) else ""
    if ref and not source:
        raise click.UsageError("--ref needs the address of a repository.")
    if not (names or everything) and engine_only is None:
        raise click.UsageError(
            "Name a skill, a folder or a repository, or give --all. `nosayso skill list` shows ours."
        )
    library, chosen = library_here(user), list(names[bool(source) :])
    before = {name: skill.seal for name, skill in library.skills.items()}
    with stores.opened(source, ref) if source else nullcontext(editing.bundle()) as store:
        if everything or (source and not chosen):
            chosen += editing.all_in(store, everything)
        elif engine_only and not source:
            chosen += [name for name, skill in editing.bundled().items() if skill.bucket == ENGINE]
        taken, kept = editing.install(library, store, chosen)
    if engine_only is not None or (everything and not source):
        library.engine_only = bool(engine_only)
    findings = [Finding("skill-kept", "stop", reason) for reason in kept]
    for skill in taken:
        if powers := ", and ".join(editing.powers(skill)):
            findings.append(Finding("skill-powers", "warn", f"{skill.name} {powers}. Read it before an agent uses it."))
    given = {skill.name for skill in library.active()}
    for name in (skill.name for skill in taken if skill.name not in given):
        findings.append(Finding("skill-held-back", "warn", f"{name} is no engine skill, so no agent gets it yet."))
    lines = [*_outcomes(taken, before, Origin(store.label, store.commit))]
    finish(library, lines, findings, dry_run, as_json)


def _outcomes(taken: list[Skill], before: dict[str, str], origin: Origin) -> Iterator[str]:
    """`before` has the seal of each skill that was there."""
    names = defaultdict(list)
    for skill in taken:
        old = before.get(skill.name)
        names["Up to date:" if old == skill.seal else "Updated" if old else "Installed"].append(skill.name)
    return (f"{verb} {', '.join(names[verb])} from {origin}." for verb in sorted(names))


def _is_source(word: str) -> bool:
    return bool(re.search(r"[/\\:.]", word)) or (os.path.isdir(word) and word not in editing.bundle().folders())
