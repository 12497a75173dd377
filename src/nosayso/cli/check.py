from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import click

from nosayso.cli.shared import here, json_option, print_json
from nosayso.gate import standalone
from nosayso.gate.report import Report
from nosayso.kernel import policy, state
from nosayso.kernel.config import LONGEST_BUDGET
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Verdict, as_text
from nosayso.kernel.project import Project


@click.command()
@click.option(
    "--base", default="HEAD", metavar="REF", help="Judge what has changed since this commit.  [default: HEAD]"
)
@click.option("--message", default="", metavar="TEXT", help="Hold this text's claims against the facts; - reads stdin.")
@click.option("--no-run", is_flag=True, help="Run none of the project's code.")
@click.option("--deep", is_flag=True, help="Put back each changed hunk, and name those that no test notices.")
@click.option("--budget", type=click.FloatRange(min=0, min_open=True), metavar="SECONDS", help="Time for the checks.")
@json_option
def command(base: str, message: str, no_run: bool, deep: bool, budget: float | None, as_json: bool) -> None:
    """Judge the working tree as the gate would.

    \b
    Examples:
      nosayso check
      nosayso check --base origin/main --message "Fixes the rounding. All tests pass."
    """
    project, unattended = here(), os.environ.get("CI", "").lower() not in ("", "0", "false")
    if not project.configured and not no_run:
        raise Problem(f"{project.root} has no checks yet. Run `nosayso init`, or pass --no-run.")
    with _writable_state(project):
        rules = policy.load(project)
        if rules.problem:
            raise Problem(rules.problem)
        rules = rules.replace(rerun=True, budget=LONGEST_BUDGET) if unattended else rules
        rules = rules.replace(budget=budget or rules.budget, deep=deep or rules.deep)
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if message == "-" else message
        report = standalone.check(project, rules, base, text, not no_run, unattended)
    if as_json:
        print_json(_document(project, report))
    else:
        root = f"In {project.root}:" if project.root != os.path.realpath(os.getcwd()) else ""
        click.echo("\n".join(filter(None, (root, as_text(report.findings), report.receipt))))
    sys.exit(Verdict(tuple(report.findings)).blocks)


@contextmanager
def _writable_state(project: Project) -> Iterator[None]:
    """An agent may run this command in a sandbox that keeps it out of the state folder."""
    try:
        state.write(project.state("writable"), b"")
    except OSError:
        with tempfile.TemporaryDirectory(prefix="nosayso-") as state.pinned:
            yield
    else:
        yield


def _document(project: Project, report: Report) -> dict[str, object]:
    checks = [
        {"name": e.check.name, "kind": e.check.kind, "run": e.check.run, "source": e.source, "left_out": e.left_out}
        | e.result.fields()
        for e in report.evidence
    ]
    summary = {"root": project.root, "outcome": report.outcome, "receipt": report.receipt}
    return {**summary, "files": report.files, "checks": checks, "findings": report.findings}
