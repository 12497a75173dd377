from __future__ import annotations

import os
import sys
import time
from typing import BinaryIO

import click

from nosayso.cli import git_hook
from nosayso.cli.check_formats import FORMATS
from nosayso.cli.shared import Number, format_options, here, is_unattended, printed, sign_option, write_output
from nosayso.gate import standalone
from nosayso.gate.account import account
from nosayso.gate.report import Report
from nosayso.githooks.message import without_comments
from nosayso.kernel import base as bases
from nosayso.kernel.base import Terms
from nosayso.kernel.config import LONGEST_BUDGET
from nosayso.kernel.encodings import as_text
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Verdict
from nosayso.kernel.git import Git
from nosayso.kernel.sandboxed import writable_state
from nosayso.kernel.tree import Tree


@click.command()
@click.option(
    "--base", default="HEAD", metavar="REF", help="Judge what has changed since this commit.  [default: HEAD]"
)
@click.option("--message", default="", metavar="TEXT", help="Hold this text's claims against the facts; - reads stdin.")
@click.option("--message-file", type=click.File("rb"), metavar="FILE", help="The same, from a file.")
@click.option("--no-run", is_flag=True, help="Run none of the project's code.")
@click.option("--deep", is_flag=True, help="Put back each changed hunk, and name those that no test notices.")
@click.option("--budget", type=Number(float, 0.001), metavar="SECONDS", help="Time for the checks.")
@click.option(
    "--policy",
    type=click.Choice(["base", "working"], case_sensitive=False),
    default="base",
    help="Whose config and rules judge: the base's, or the working tree's.  [default: base]",
)
@click.option("--committing", is_flag=True, help="For a git hook: leave out untracked files, merges and comment lines.")
@format_options
@click.option("--attest", metavar="FILE", help="Run every check, and write an in-toto statement about the tree.")
@sign_option
def command(
    base: str,
    message: str,
    message_file: BinaryIO | None,
    no_run: bool,
    deep: bool,
    budget: float | None,
    policy: str,
    committing: bool,
    shape: str,
    as_json: bool,
    output: list[tuple[str, str]],
    attest: str | None,
    sign: str | None,
) -> None:
    """Judge the working tree as the gate would."""
    if sign and not attest:
        raise click.UsageError("--sign goes with --attest.")
    outputs = printed(shape, as_json, output, attest)
    git_hook.leave_pre_commit()
    files = [*(file for _, file in output), *filter(None, [attest])]
    with writable_state(here()):
        terms, unattended = _terms(base, policy, no_run), is_unattended()
        rules = terms.policy.replace(rerun=True, budget=LONGEST_BUDGET) if unattended or attest else terms.policy
        rules = rules.replace(
            budget=budget or rules.budget, deep=deep or rules.deep, every_check=bool(attest) or rules.every_check
        )
        source = message_file or (sys.stdin.buffer if message == "-" else None)
        text = as_text(source.read()) if source else message
        text = without_comments(terms.project, text) if committing else text
        request = standalone.Request(base, text, not no_run, unattended, committing, files)
        report, tree = standalone.check(terms.replace(policy=rules), request)
        for name, file in outputs:
            write_output(file, FORMATS[name](terms, report))
        if attest:
            write_output(attest, _statement(terms, report, tree, sign))
    sys.exit(Verdict(tuple(report.findings)).blocks)


def _terms(base: str, policy: str, no_run: bool) -> Terms:
    project = here()
    if policy == "working":
        terms = bases.working_terms(project, "Judged by the working tree's policy, as asked.")
    elif (terms := bases.terms(os.getcwd(), base)).remark:
        bases.working_terms(project)  # Once merged, a broken config would stop the gate for everybody.
    if not terms.project.configured and not no_run:
        git = Git(project)
        inner = bases.configs(git, "HEAD") if git.commit("HEAD") else []
        advice = f"Run this in one of its projects ({', '.join(inner[:5])})" if inner else "Run `nosayso init`"
        raise Problem(f"{project.root} has no checks yet. {advice}, or pass --no-run.")
    return terms


def _statement(terms: Terms, report: Report, tree: Tree, key: str | None) -> str:
    from nosayso.attest import envelope, statement

    passed = [case.id for found in report.evidence for case in found.result.cases if case.status == "passed"]
    made = statement.make(terms.project, tree, account(report, terms.policy), time.time(), terms.source, passed)
    return envelope.seal(made, key)
