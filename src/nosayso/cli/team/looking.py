"""The commands that read a team."""

from __future__ import annotations

from pathlib import Path

import click

from nosayso.cli.shared import dry_run_option, here, json_option
from nosayso.cli.teach_shared import report
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import write_whole
from nosayso.kernel.finding import plural
from nosayso.kernel.render.columns import columns
from nosayso.kernel.team import Team, chosen, manifests, targets
from nosayso.teach.place import Place

team_option = click.option("--team", "name", default="", metavar="NAME", help="Another team than the active one.")


def active(name: str = "") -> Team:
    if team := chosen(here().root, name):
        return team
    raise Problem("this project has no team. `nosayso team new` starts one, and `team install` adopts .agent-team.")


def role_of(team: Team, name: str) -> str:
    if name and name.lower() not in team.roles:
        raise Problem(f"the team {team.name} has no role `{name}`. Choose from {', '.join(team.roles)}.")
    return name.lower()


def roster(team: Team) -> str:
    rows = [(one.name, " ".join(one.owns) or "(read-only)") for one in team.roles.values()]
    return columns(rows, ("role", "owns"))


@click.command()
@team_option
@click.option("--role", default="", metavar="ROLE", help="Print this role's whole prompt.")
@json_option
def show(name: str, role: str, as_json: bool) -> None:
    """Show the roles, their paths and their models."""
    from nosayso.teach.teams.export import prompt_of
    from nosayso.teach.teams.install import exports

    team = active(name)
    if role:
        prompt = prompt_of(team, team.roles[role_of(team, role)])
        return report([prompt], [], as_json, prompt=prompt)
    made, roles = exports(Place(here()), team), []
    lines = [f"{team.name}: {team.outcome}".removesuffix(": ")]
    for one in team.roles.values():
        models = {export.name: export.models[one.name] for export in made if export.models[one.name]}
        facts = {"owns": one.owns, "after": one.after, "skills": one.skills}
        roles.append(
            {"name": one.name, "description": one.description, "read_only": one.read_only, "models": models} | facts
        )
        lines += ["", f"{one.name}{' (read-only)' * one.read_only}: {one.description}"]
        facts["models"] = [f"{model} ({target})" for target, model in models.items()]
        lines += [f"  {key:6}  {', '.join(values)}" for key, values in facts.items() if values]
    others = [other for other in manifests(here().root) if other != team.name]
    lines += ["", f"Other teams: {', '.join(others)}"] * bool(others)
    return report(lines, [], as_json, team=team.name, outcome=team.outcome, roles=roles, others=others)


@click.command()
@team_option
@json_option
def lint(name: str, as_json: bool) -> None:
    """Find the manifest's faults. Two roles may own one file, a skill be missing, or no model meet a limit."""
    from nosayso.teach.teams import faults
    from nosayso.teach.teams.install import exports

    project, team = here(), active(name)
    findings = faults.of(project, team) + [one for export in exports(Place(project), team) for one in export.findings]
    summary = f"Team {team.name}: {plural(len(team.roles), 'role')}, {plural(len(findings), 'fault')}."
    report([summary], findings, as_json, team=team.name)


@click.command(epilog=f"The targets: {', '.join(targets())}.")
@click.argument("target", type=click.Choice(list(targets()), case_sensitive=False), metavar="TARGET")
@click.option(
    "--output",
    "-o",
    "out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write the files here, and not to the screen.",
)
@team_option
@dry_run_option
@json_option
def export(target: str, out: Path | None, name: str, dry_run: bool, as_json: bool) -> None:
    """Make the files of one target. It says what they cannot express, and replaces no file."""
    from nosayso.teach.teams import faults
    from nosayso.teach.teams.export import Export

    team = active(name)
    made = Export(team, target)
    findings = faults.of(here(), team) + made.findings
    files, notes = {} if findings else made.files(), made.notes()
    lines = [f"==> {path}\n{text}" for path, text in files.items()]
    if out:
        _write({out / path: text.encode() for path, text in files.items()}, dry_run)
        lines = [f"{'Would write' if dry_run else 'Wrote'} {out / path}" for path in files]
    lines += [f"{made.target['title']} ({made.target['checked']})", *(f"  {note}" for note in notes)]
    report(lines, findings, as_json, team=team.name, target=target, files=files, notes=notes)


def _write(files: dict[Path, bytes], dry_run: bool) -> None:
    if taken := [file for file, data in files.items() if file.exists() and file.read_bytes() != data]:
        raise Problem(f"{taken[0]} is there already, so nothing was written. Delete it, or choose another folder.")
    for file, data in () if dry_run else files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, data)
