from __future__ import annotations

import sys

import click

from nosayso.cli.fleet.shared import chosen, names_argument, publish_option, remarks, show
from nosayso.cli.shared import dry_run_option, json_option, print_json
from nosayso.fleet import team
from nosayso.fleet.sync import Request, Synced, sync
from nosayso.kernel.finding import plural
from nosayso.kernel.render.columns import columns

_TOLD = {"current": "up to date", "own": "extends no policy", "refused": "left as it is", "waiting": "awaits a merge"}


@click.command()
@names_argument
@click.option("--extend", metavar="SOURCE", help="Have them extend this repository: an address, or a folder.")
@click.option(
    "--ref", "to", default="", metavar="REF", help="Pin this commit, branch or tag.  [default: the team's head]"
)
@publish_option
@dry_run_option
@json_option
def command(names: tuple[str, ...], extend: str | None, to: str, publish: bool, dry_run: bool, as_json: bool) -> None:
    """Fetch the team's policy, and offer it to each repository on a branch. No checkout changes.

    Exits 1 if one was left as it is.
    """
    rows = list(sync(chosen(names), Request("" if extend is None else team.spelled(extend), to, dry_run, publish)))
    if as_json:
        print_json({"written": not dry_run, "repositories": rows})
    else:
        files = ["\n  ".join([row.name, *row.files]) for row in rows if row.files and dry_run]
        problems = remarks((row.name, row.problem) for row in rows if row.problem)
        show(columns(_cells(row, dry_run) for row in rows), *files, problems, _advice(rows, dry_run))
    sys.exit(any(row.problem for row in rows))


def _cells(row: Synced, dry_run: bool) -> list[str]:
    told = _TOLD.get(row.outcome) or f"{'would change' if dry_run else 'changed'} {plural(len(row.files), 'file')}"
    return ["x" if row.problem else "-" if row.outcome == "own" else "✓", row.name, told, row.url or row.branch]


def _advice(rows: list[Synced], dry_run: bool) -> str:
    if all(row.outcome == "own" for row in rows):
        return "Name a team's policy with --extend SOURCE, or make one with `nosayso fleet new FOLDER`."
    lines = ["Nothing is in force until its branch is merged."] * any(row.branch and not dry_run for row in rows)
    if commands := list(dict.fromkeys(f"  {run}" for row in rows for run in row.commands)):
        lines += ["After the merge, run `nosayso init` in each to trust what the policy would run:", *commands]
    return "\n".join(lines)
