from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from datetime import date, datetime

import click

from nosayso.audit import debt
from nosayso.audit.report import Report
from nosayso.audit.request import prepare
from nosayso.audit.run import audit
from nosayso.cli.audit_formats import FORMATS
from nosayso.cli.shared import (
    dry_run_option,
    format_options,
    here,
    is_unattended,
    printed,
    project_here,
    write_output,
)
from nosayso.kernel import state
from nosayso.kernel.base import Terms
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.sandboxed import writable_state


@click.command()
@click.option("--base", metavar="REF", help="Fail on what is new since this commit.  [default: where your work began]")
@click.option("--no-base", is_flag=True, help="Fail on every finding that is not accepted.")
@click.option("--all", "everything", is_flag=True, help="Also show the old and the accepted findings.")
@click.option("--only", multiple=True, metavar="DIMENSION", help="Only this dimension. Repeatable.")
@click.option("--run/--no-run", default=None, help="Let tools run the project's code.  [default: after init; in CI]")
@click.option("--online", is_flag=True, help="Look up the dependencies, which sends their names and versions.")
@click.option(
    "--policy",
    type=click.Choice(["base", "working"], case_sensitive=False),
    default="base",
    help="Whose config judges: the base's, or the working tree's.  [default: base]",
)
@format_options
@click.option("--accept", "reason", metavar="REASON", help="Put the findings that fail on the list of debt.")
@click.option("--owner", metavar="NAME", help="Who answers for them.  [default: git's user.name]")
@click.option(
    "--until", type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", help="When they fail again.  [default: 90 days]"
)
@dry_run_option
@click.argument("paths", nargs=-1, type=click.Path(exists=True))
def command(
    base: str | None,
    no_base: bool,
    everything: bool,
    only: Sequence[str],
    run: bool | None,
    online: bool,
    policy: str,
    shape: str,
    as_json: bool,
    output: list[tuple[str, str]],
    reason: str | None,
    owner: str | None,
    until: datetime | None,
    dry_run: bool,
    paths: Sequence[str],
) -> None:
    """Audit the whole project, and fail on what is new. With PATHS, tell only of what is in them."""
    if base and no_base:
        raise click.UsageError("Give --base or --no-base, not both.")
    if reason is None and (owner or until or dry_run):
        raise click.UsageError("--owner, --until and --dry-run go with --accept.")
    outputs = printed(shape, as_json, output)
    records = state.folder()
    with writable_state(here()):
        terms, request = prepare(project_here(), is_unattended(), "HEAD" if no_base else base, run, online, policy)
        names = [name.strip().lower() for listed in only for name in listed.split(",")]
        within = [_inside(terms, path) for path in paths]
        request = request.replace(base="" if no_base else request.base, only=names, within=within, records=records)
        report = audit(terms.project, terms.policy, request)
        if reason is not None:
            expires = until.date() if until else date.today() + debt.USUAL_TERM
            return click.echo(_accept(report, reason, owner, expires, dry_run))
        for name, file in outputs:
            write_output(file, FORMATS[name](terms, report, everything))
    sys.exit(report.blocks)


def _inside(terms: Terms, path: str) -> str:
    if (relative := terms.project.relative(os.path.abspath(path))) is None:
        raise Problem(f"{path} is not in {terms.project.root}. Name a file or a folder of this project.")
    return relative


def _accept(report: Report, reason: str, owner: str | None, until: date, dry_run: bool) -> str:
    from nosayso.cli.person import require_person

    entries = debt.entries_for(report.faults, report.subject, reason, owner, until)
    if not entries:
        return "Nothing to accept."
    if not dry_run:
        require_person("Accepting debt")
        debt.rewrite(report.subject.project, report.stale, entries)
    return (
        f"{'Would accept' if dry_run else 'Accepted'} {plural(len(entries), 'finding')} until {until}, in {debt.FILE}."
    )
