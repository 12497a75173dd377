"""The commands that make a team, and put it to work."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import click

from nosayso.cli.shared import Number, dry_run_option, here, is_unattended, json_option, project_here
from nosayso.cli.teach_shared import change_lines, report
from nosayso.cli.team.looking import active, roster
from nosayso.cli.terminal import is_terminal
from nosayso.kernel.errors import Problem
from nosayso.kernel.policy import ACTIVE, TEAMS
from nosayso.kernel.team import TIERS, manifests, pinned, targets
from nosayso.teach.generated import Plan
from nosayso.teach.place import Place

PRICE = Number(float, 0, 1_000_000)


@click.command()
@click.argument("outcome", default="")
@click.option("--name", default="", metavar="NAME", help="What to call it.  [default: the outcome's first words]")
@click.option("--role", "roles", multiple=True, metavar="NAME[=PATH,...]", help="A further role. Repeatable.")
@click.option(
    "--target",
    multiple=True,
    type=click.Choice(list(targets())),
    metavar="TARGET",
    help="Whose files to generate, as in `team export`. Repeatable.  [default: the agents of `sync`]",
)
@click.option(
    "--tier",
    type=click.Choice(TIERS),
    help="How strong the models are.  [default: each role has the model of its session]",
)
@click.option("--max-input-price", type=PRICE, metavar="DOLLARS", help="For a million tokens.")
@click.option("--max-output-price", type=PRICE, metavar="DOLLARS", help="For a million tokens.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing.")
@dry_run_option
@json_option
def new(
    outcome: str,
    name: str,
    roles: Sequence[str],
    target: Sequence[str],
    yes: bool,
    dry_run: bool,
    as_json: bool,
    **wish: object,
) -> None:
    """Write a manifest for an outcome. It has one implementer, and the roles that you add.

    These need no paths: reviewer, security, tester, writer, designer, platform.
    """
    from nosayso.teach.skills import library
    from nosayso.teach.teams import faults, start

    project, asks = project_here(), _can_ask() and not (yes or as_json)
    outcome = outcome.strip() or (click.prompt("What should be different when the work is done?") if asks else "")
    if not outcome:
        raise click.UsageError('Say what the team is for: nosayso team new "Add discount codes to the cart"')
    name, others, files = name.lower() or start.name_for(outcome), manifests(project.root), faults.files(project)
    if name in others:
        raise Problem(f"there is a team `{name}` already. Edit {others[name]}, or give another --name.")
    owned = {role.strip().lower(): _listed(paths) for role, _, paths in (one.partition("=") for one in roles)}
    if asks and not roles:
        owned = _ask_roles(outcome, files)
    if asks and not any(value is not None for value in wish.values()):
        wish = _ask_models()
    values = {"outcome": outcome, "targets": target, "roles": start.roles(owned, files, library.installed(project))}
    team, text = start.manifest(name, values | {key: value for key, value in wish.items() if value is not None})
    plan, path = Plan(Place(project)), faults.source(team)
    plan.put(plan.place.real(path), text)
    if len(others) == 1 and not pinned(project.root):  # It was active by being the only one, and stays so.
        _pin(plan, next(iter(others)))
    if not dry_run:
        plan.apply()
    unused = [] if asks else [role for role in start.suggested(outcome, files) if role not in team.roles]
    lines = [f"Would create {path}", "", text] if dry_run else [f"Created {path}", "", roster(team), ""]
    lines += [f"The outcome may also call for: {', '.join(unused)}. --role adds one."] * bool(unused)
    lines += [f"Read and edit it, then run `nosayso team install{f' {name}' * bool(others)}`."] * (not dry_run)
    report(lines, [], as_json, team=name, path=path, written=not dry_run, manifest=text, suggested=unused)


def _can_ask() -> bool:
    return is_terminal(sys.stdin) and not is_unattended()


def _listed(text: str) -> list[str]:
    return [one.strip() for one in text.split(",") if one.strip()]


def _ask_roles(outcome: str, files: Sequence[str]) -> dict[str, list[str]]:
    from nosayso.teach.teams import start

    click.echo("One implementer is enough for most work. Add a role only for a part that needs an owner of its own.")
    owned = {}
    suggested = start.suggested(outcome, files)
    for name in dict.fromkeys(["reviewer", *suggested]):
        click.echo(f"\n{name}: {start.presets()[name]['description']}")
        if click.confirm("Add this role?", default=name in suggested):
            paths = ", ".join(start.paths_for(name, files))
            owned[name] = _listed(click.prompt("The paths that it owns", default=paths)) if paths else []
    return owned


def _ask_models() -> dict[str, object]:
    click.echo("\nA role can have the model of its session, or one that is chosen by how hard the work is.")
    tier = click.prompt("Model", type=click.Choice(["session", *TIERS]), default="session")
    if tier == "session":
        return {}
    limit = click.prompt("Most dollars for a million output tokens (0 for no limit)", type=PRICE, default=0)
    return {"tier": tier, "max_output_price": limit or None}


@click.command()
@click.argument("name", default="")
@dry_run_option
@json_option
def install(name: str, dry_run: bool, as_json: bool) -> None:
    """Make a team active, and generate its files. Your own agent files stay.

    Without a name it is the active team, or the only one, also from .agent-team.
    """
    from nosayso.teach.teams import install as installing
    from nosayso.teach.teams.adopt import adopt

    plan = Plan(Place(here()))
    team, adopted = adopt(plan, name.lower()) or (active(name), [])
    _pin(plan, team.name)
    offer = installing.offer(plan, team)
    plan.want(installing.OWNER, offer.wanted)
    is_written = not (dry_run or plan.conflicts)
    if is_written:
        plan.apply()
    notes = {one.name: one.notes() for one in installing.exports(plan.place, team)}
    lines = ["Nothing was changed."] if plan.conflicts else [*change_lines(plan.changes, is_written), *adopted]
    lines += ["", offer.summary, *_note_lines(notes)]
    findings = [*(conflict.finding() for conflict in plan.conflicts), *offer.findings]
    changes = [change._asdict() for change in plan.changes]
    report(lines, findings, as_json, team=team.name, written=is_written, changes=changes, notes=notes, adopted=adopted)


def _pin(plan: Plan, name: str) -> None:
    if pinned(plan.place.root) != name:
        plan.put(plan.place.real(f"{TEAMS}/{ACTIVE}"), f"{name}\n")


def _note_lines(notes: dict[str, list[str]]) -> list[str]:
    """What holds for several targets is said once."""
    said = dict.fromkeys(note for ones in notes.values() for note in ones)
    return [f"  {', '.join(name for name in notes if note in notes[name])}: {note}" for note in said]
