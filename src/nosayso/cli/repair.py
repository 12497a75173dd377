from __future__ import annotations

import sys

import click

from nosayso.cli import doctor
from nosayso.cli.setup_shared import change_lines
from nosayso.cli.shared import dry_run_option, here, json_option, print_json
from nosayso.githooks import setup as githooks
from nosayso.install import actions


@click.command()
@click.option(
    "--audit", is_flag=True, help="Instead, apply safe fixes to the audit's new findings, and queue the rest."
)
@click.option("--all", "everything", is_flag=True, help="With --audit: the old findings too.")
@dry_run_option
@json_option
def command(audit: bool, everything: bool, dry_run: bool, as_json: bool) -> None:
    """Renew the installed hooks and their launcher. Exits 1 if something is left that only you can mend."""
    if audit:
        from nosayso.cli.repair_audit import repair

        sys.exit(not (repair(everything, dry_run, as_json) or dry_run))
    if everything:
        raise click.UsageError("--all goes with --audit.")
    project = here()
    in_git = githooks.is_installed(project)
    done = actions.repair(project, dry_run, needs_agent=not in_git)
    done.changes += githooks.install(project, dry_run) if in_git else []
    health = githooks.whole_health(project)
    health.faults.extend(f"{site.setup.title}'s hook did not fire: {why}" for site, why in done.silent.items())
    if as_json:
        print_json({"changes": done.changes, **health.fields()})
    else:
        click.echo("\n".join([*doctor.lines(health), "", *change_lines(done.changes, project.root, dry_run)]))
    sys.exit(not (dry_run or health.is_well))
