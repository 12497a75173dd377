from __future__ import annotations

import os
import sys

import click

from nosayso.cli.shared import here, is_unattended, json_option, print_json
from nosayso.kernel import render
from nosayso.kernel.finding import Verdict, as_text, outcome_of, plural
from nosayso.kernel.sandboxed import writable_state
from nosayso.log import every_run, find_run


@click.command()
@click.argument("target", metavar="[RUN|FILE]", default="")
@click.option("--commit", metavar="REF", help="The commit that FILE should be about.  [default: HEAD]")
@click.option("--allowed-signers", metavar="FILE", help="Require a signature by one of the SSH keys listed here.")
@click.option("--rerun", is_flag=True, help="Run the checks again, on a copy of the commit's tree.")
@click.option("--base", metavar="REF", help="Take the checks from this commit's policy.  [default: the commit's own]")
@json_option
def command(
    target: str, commit: str | None, allowed_signers: str | None, rerun: bool, base: str | None, as_json: bool
) -> None:
    """Check a statement in FILE against a commit, or find damaged records in RUN or in all runs."""
    if "" in (commit, allowed_signers, base):  # An unset variable must not switch a requirement off.
        raise click.UsageError("--commit, --allowed-signers and --base cannot be empty.")
    is_path = os.path.isfile(target) or not set(target).isdisjoint("./\\")
    if not (is_path or commit or allowed_signers or rerun or base):
        sys.exit(_runs(target, as_json))
    if not target:
        raise click.UsageError("Name the FILE to verify. `nosayso attest` writes one.")
    from nosayso.attest.verify import Request, verify

    with writable_state(here()):
        request = Request(target, commit or "HEAD", base or "", allowed_signers or "", rerun, is_unattended())
        found = verify(os.getcwd(), request)
    outcome = outcome_of(found.findings)
    if as_json:
        print_json({"outcome": outcome, "receipt": found.receipt, **found.fields()})
    else:
        remarks = as_text(finding for finding in render.shown(found.findings) if finding.action != "note")
        click.echo(render.inert(f"{remarks}\n{render.line(found.receipt)}".lstrip()))
    sys.exit(1 if Verdict(tuple(found.findings)).blocks else 2 if rerun and outcome == "unchecked" else 0)


def _runs(run: str, as_json: bool) -> bool:
    project = here()
    ledgers = [find_run(project, run)] if run else every_run(project)
    faults = {ledger: ledger.verify() for ledger in ledgers}
    damaged = [ledger for ledger in ledgers if faults[ledger]]
    if as_json:
        print_json([{"run": ledger.name, "ledger": ledger.file, "faults": faults[ledger]} for ledger in ledgers])
    else:
        for ledger in damaged:
            click.echo("\n    ".join([f"x {ledger.file}", *faults[ledger][:10]]))
        click.echo(f"{plural(len(ledgers), 'run')} in {project.root}: {len(damaged) or 'none'} damaged.")
    return bool(damaged)
