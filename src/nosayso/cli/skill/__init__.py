"""`nosayso skill`, and what its commands have in common."""

from __future__ import annotations

from collections.abc import Sequence

import click

from nosayso.cli import Commands
from nosayso.cli.teach_shared import change_lines, place_here, report
from nosayso.kernel.finding import Finding, plural
from nosayso.kernel.phrases import tilde
from nosayso.teach.generated import Plan
from nosayso.teach.skills import editing
from nosayso.teach.skills.library import Library

COMMANDS = {
    "Commands": {
        "list": "Show which skill serves what, and which others are bundled.",
        "add": "Take skills from the bundle, a folder or a git repository.",
        "remove": "Take installed skills out again.",
        "new": "Begin a skill of your own.",
        "lint": "Check skills: the standard, references and buckets.",
    },
}

user_option = click.option("--user", is_flag=True, help="Your own skills, which serve in all your projects.")


@click.group(cls=Commands, sections=COMMANDS, package=__name__)
def command() -> None:
    """Agent Skills, kept once in .nosayso/skills and copied to every agent."""


def library_here(user: bool) -> Library:
    return Library(Plan(place_here(user)))


def finish(library: Library, lines: Sequence[str], findings: Sequence[Finding], dry_run: bool, as_json: bool) -> None:
    """Writes what has been planned, and tells of it."""
    plan = library.plan
    editing.settle(library)
    if plan.conflicts or not dry_run:
        plan.apply()
    planned = [*change_lines(plan.changes, is_written=False)] or ["Nothing would change."]
    told, changes = planned if dry_run else [*lines, *_whereabouts(library)], [one._asdict() for one in plan.changes]
    report(told, findings, as_json, root=plan.place.root, written=not dry_run, changes=changes)


def _whereabouts(library: Library) -> list[str]:
    place, active = library.place, library.active()
    if not library.with_shared:
        return []
    if not library.targets:
        return [f"No agent is set up here yet. Once one is, run `nosayso sync{'' if place.project else ' --user'}`."]
    folders = " and ".join(target if place.project else tilde(place.file(target)) for target in library.targets)
    cost, held = sum(skill.cost for skill in active), len(library.with_shared) - len(active)
    lines = [f"The agents find {plural(len(active), 'skill')} in {folders}, for about {cost:,} tokens a session."]
    return lines + [f"Engine only: {held} held back, until `nosayso skill add --no-engine-only`."] * bool(held)
