from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from datetime import date, datetime, timedelta

import click

from nosayso.audit import debt, ratchet
from nosayso.audit.base import usual_base
from nosayso.audit.report import Report
from nosayso.audit.run import Request, audit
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
from nosayso.kernel import base as bases
from nosayso.kernel import state
from nosayso.kernel.base import Terms
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.git import Git
from nosayso.kernel.sandboxed import writable_state

USUAL_TERM = timedelta(days=90)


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
        terms, request = prepare("HEAD" if no_base else base, run, online, policy, records)
        names = [name.strip().lower() for listed in only for name in listed.split(",")]
        within = [_inside(terms, path) for path in paths]
        report = audit(
            terms.project,
            terms.policy,
            request.replace(base="" if no_base else request.base, only=names, within=within),
        )
        if reason is not None:
            return click.echo(
                _accept(report, reason, owner, until.date() if until else date.today() + USUAL_TERM, dry_run)
            )
        for name, file in outputs:
            write_output(file, FORMATS[name](terms, report, everything))
    sys.exit(report.blocks)


def prepare(base: str | None, run: bool | None, online: bool, policy: str, records: str) -> tuple[Terms, Request]:
    project = project_here()
    base = base or usual_base(Git(project), is_unattended())
    working = bases.working_terms(project)
    terms = bases.terms(os.getcwd(), base) if policy == "base" else working
    run = (terms.project.configured and (is_unattended() or _is_trusted(working))) if run is None else run
    return terms, Request(
        base, run=run, records=records, online=online or (run and terms.policy.settings["audit"]["online"])
    )


def _is_trusted(terms: Terms) -> bool:
    """People audit other people's code, and a config comes with a clone. So only `init` shows that it is theirs."""
    return os.path.exists(terms.project.trust_file) and all(map(terms.project.trusts, terms.policy.runnable))


def _inside(terms: Terms, path: str) -> str:
    if (relative := terms.project.relative(os.path.abspath(path))) is None:
        raise Problem(f"{path} is not in {terms.project.root}.")
    return relative


def _accept(report: Report, reason: str, owner: str | None, until: date, dry_run: bool) -> str:
    from nosayso.cli.person import require_person

    subject = report.subject
    owner = (owner or subject.workspace.git.text("config", "user.name")).strip()
    if not reason.strip():
        raise Problem('debt needs a reason, as in --accept "Goes with the old importer".')
    if not owner:
        raise Problem("debt needs an owner, and git has no user.name. Pass --owner NAME.")
    if until < date.today():
        raise Problem(f"--until {until} is past. Give a day to come.")
    failing = [fault for fault in report.faults if fault.blocks and fault.dimension != "debt"]
    entries = [debt.Entry.of(one, ratchet.identity(one, subject), reason, owner, until) for one in failing]
    if not entries:
        return "Nothing to accept."
    if not dry_run:
        require_person("Accepting debt")
        debt.rewrite(subject.project, report.stale, entries)
    return (
        f"{'Would accept' if dry_run else 'Accepted'} {plural(len(entries), 'finding')} until {until}, in {debt.FILE}."
    )
