from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from nosayso.cli import InOrder
from nosayso.cli.shared import dry_run_option, here, is_unattended, json_option, print_json
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.sandboxed import writable_state
from nosayso.spec import OpenSpec, Refusal, report
from nosayso.spec.backend import unfinished
from nosayso.work import flows

MARKS = {"passed": "✓", "failed": "x", "unchecked": "?"}
type_option = click.option(
    "--type", "kind", type=click.Choice(report.KINDS, case_sensitive=False), help="Where NAME could be either."
)


@click.group(cls=InOrder)
def command() -> None:
    """List, validate and archive OpenSpec changes, from any folder of the project, without Node."""


@contextmanager
def _project(as_json: bool, **failure: object) -> Iterator[OpenSpec]:
    """A refusal ends with status 1, as OpenSpec's does. `failure` is what its JSON then has besides."""
    try:
        project = OpenSpec.above(os.getcwd())
        failure |= _root(project) if failure else {}
        yield project
    except Refusal as refusal:
        if as_json:
            status = {"severity": "error", "code": refusal.code, "message": refusal.cause, "fix": refusal.fix}
            print_json({**failure, "status": [status]}, exact=True)
        else:
            _say(f"nosayso: {refusal}", err=True)
        sys.exit(1)


def _root(project: OpenSpec) -> Json:
    return {"root": {"path": project.root, "source": "nearest"}}


def _from_here(path: str) -> str:
    """Windows resolves a mapped drive to another name, to which no relative path leads."""
    return os.path.relpath(path, os.path.realpath(os.getcwd()))


def _say(*lines: str, err: bool = False) -> None:
    from nosayso.kernel.render import inert

    click.echo(inert("\n".join(lines)), err=err)


@command.command("list")
@click.option("--specs/--changes", help="List the main specs, or the changes.  [default: changes]")
@click.option("--sort", type=click.Choice(["recent", "name"]), default="recent", help="The order of the changes.")
@json_option
def list_(specs: bool, sort: str, as_json: bool) -> None:
    """List the changes with their progress, or the main specs."""
    from nosayso.kernel.render.columns import columns

    kind = "specs" if specs else "changes"
    with _project(as_json, **{kind: [], "root": None}) as project:
        project.journal.settle()
        rows = report.specs(project) if specs else report.changes(project, sort == "name")
    if as_json:
        print_json({kind: rows, **_root(project)}, exact=True)
    elif not rows:
        _say(f"There are no {kind} in {project.folder}.")
    elif specs:
        _say(columns([list(row.values()) for row in rows], ("spec", "requirements")))
    else:
        cells = [
            (r["name"], f"{r['completedTasks']}/{r['totalTasks']}", r["status"], r["lastModified"][:10]) for r in rows
        ]
        _say(columns(cells, ("change", "tasks", "status", "edited")))


@command.command()
@click.argument("name", required=False)
@click.option("--all", "everything", is_flag=True, help="Every change and main spec.  [default without NAME]")
@click.option("--changes", is_flag=True, help="Every change.")
@click.option("--specs", is_flag=True, help="Every main spec.")
@click.option("--archived", is_flag=True, help="Instead, that no archived change has an open task.")
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@type_option
@json_option
@click.option("--no-interactive", is_flag=True, hidden=True, expose_value=False)
@click.option("--concurrency", hidden=True, expose_value=False)
def validate(
    name: str | None,
    everything: bool,
    changes: bool,
    specs: bool,
    archived: bool,
    strict: bool,
    kind: str | None,
    as_json: bool,
) -> None:
    """Check changes and main specs by OpenSpec's rules."""
    with _project(as_json) as project:
        project.journal.settle()
        if archived:
            project = project.archived()
            kinds, items = ["change"], report.finished(project)
        elif name and not (everything or changes or specs):
            kinds = [kind or report.kind_of(project, name)]
            items = report.validated(project, [(kinds[0], name)], strict)
        else:
            kinds = list(report.KINDS) if everything or changes == specs else ["change" if changes else "spec"]
            items = report.validated(project, [(k, name) for k in kinds for name in report.names(project, k)], strict)
    failed = sum(not item.valid for item in items)
    if as_json:
        print_json(report.validation(items, kinds) | _root(project), exact=True)
    else:
        lines = [line for item in items if item.issues or len(items) == 1 for line in _told(project, item)]
        _say(*lines, *([] if len(items) == 1 else [f"{len(items) - failed} valid, {failed} not."]))
    sys.exit(bool(failed))


def _told(project: OpenSpec, item: report.Item) -> Iterator[str]:
    yield f"{MARKS['passed' if item.valid else 'failed']} {item.kind} {item.id}"
    said = set()
    for issue in item.issues:
        line = issue.line or issue.near
        file = project.spec_file(item.id) if item.kind == "spec" else project.locate(item.id, issue)
        place = _from_here(file) + (f":{line}" if line else "")
        if (place, issue.message) not in said:
            said.add((place, issue.message))
            yield f"    {place}  {issue.level.lower()}: {issue.message}"


@command.command()
@click.argument("name")
@click.option("--skip-specs", is_flag=True, help="Leave the main specs as they are.")
@dry_run_option
@json_option
@click.option("--yes", "-y", "--no-interactive", is_flag=True, hidden=True, expose_value=False)
def archive(name: str, skip_specs: bool, dry_run: bool, as_json: bool) -> None:
    """Merge a finished change into the main specs, and put it away."""
    with _project(as_json, archive=None) as project:
        for flow in flows.sound(project.root):
            if flow.start["place"] == f"openspec/changes/{name}" and not flow.has_ended:
                fix = "`nosayso flow next` archives it at the end. `nosayso flow status` shows what is left."
                raise unfinished(f"{name} belongs to the flow {flow.name}, which is not finished.", fix)
        done = project.archive(name, dry_run, skip_specs)
    if as_json:
        print_json(
            {"archive": report.archive(done), **_root(project), **({"dryRun": True} if dry_run else {})}, exact=True
        )
        return
    counts = ", ".join(f"{count} {verb}" for verb, count in (done.totals or {}).items() if count)
    merged = f"Requirements: {counts}, in {', '.join(done.specs)}." if counts else "No main spec changes."
    moved = f"{'Would archive' if dry_run else 'Archived'} {name} as {_from_here(done.path)}."
    _say(moved, merged, *(f"warning: {warning}" for warning in done.warnings))


@command.command()
@click.argument("name", required=False)
@click.option("--strict", is_flag=True, help="Fail unless every requirement has a passing test.")
@click.option("--no-run", is_flag=True, help="Run none of the project's code, and only show the links.")
@type_option
@json_option
def coverage(name: str | None, strict: bool, no_run: bool, kind: str | None, as_json: bool) -> None:
    """Run the tests, and show which requirements have a passing one.

    NAME is a change or a main spec; without it, all main specs. A test counts for a requirement if it is named after
    it or one of its scenarios, or has `Requirement: NAME` or `Scenario: NAME` in its source.
    """
    from nosayso.kernel import base
    from nosayso.kernel.render.columns import columns
    from nosayso.spec import coverage

    with _project(as_json) as project:
        project.journal.settle()
        wanted = known = coverage.catalogue(project)
        if name and (kind or report.kind_of(project, name)) == "change":
            project.require(name)
            wanted = coverage.catalogue(project, name)
        elif name:
            wanted = {key: requirement for key, requirement in known.items() if key[0] == name}
    if not wanted:
        raise Problem(
            f"There are no requirements in {name or 'the main specs'}. `nosayso spec list` shows the changes."
        )
    home = here()
    with writable_state(home):
        terms = base.terms(os.getcwd(), "HEAD") if home.top else base.working_terms(home)
        cases, gaps = ([], []) if no_run else coverage.run(terms, is_unattended())
    found = coverage.cover(wanted, known, terms.project, cases)
    outcomes = [one.outcome for one in found]
    totals = {outcome: outcomes.count(outcome) for outcome in ("passed", "failed", "unchecked")}
    if as_json:
        print_json({"requirements": found, "totals": totals, "gaps": gaps, **_root(project)}, exact=True)
    else:
        rows = [(MARKS[one.outcome], one.capability, one.requirement, one.brief) for one in found]
        _say(columns(rows), *gaps, ", ".join(f"{count} {outcome}" for outcome, count in totals.items()) + ".")
    sys.exit(bool(totals["failed"] or (strict and totals["unchecked"])))
