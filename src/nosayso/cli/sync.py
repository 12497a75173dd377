from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator

import click

from nosayso.cli.shared import dry_run_option, here, json_option, print_json
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import as_text, plural
from nosayso.kernel.render import inert
from nosayso.kernel.sandboxed import writable_state
from nosayso.teach import owners
from nosayso.teach.generated import Change, Plan
from nosayso.teach.place import Place

MOST_SHOWN = 20
_DONE = {"create": "Created", "edit": "Edited", "remove": "Removed"}


@click.command()
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if a file is out of date.")
@click.option("--adopt", is_flag=True, help="First turn existing files, and edits to generated text, into sources.")
@click.option("--user", is_flag=True, help="Sync your own sources, which hold in all your projects.")
@click.option("--weights", is_flag=True, help="List each source with its lines and tokens.")
@dry_run_option
@json_option
def command(check: bool, adopt: bool, user: bool, weights: bool, dry_run: bool, as_json: bool) -> None:
    """Generate each agent's files from .nosayso/instructions. What people wrote in them stays."""
    if check and adopt:
        raise click.UsageError("To see what --adopt would do, add --dry-run.")
    project = here()
    plan, findings = Plan(Place(None if user else project)), []
    if not (user or project.bounded) and plan.place.root == Place().root:
        raise Problem("this is your home folder. Go to a project, or add --user.")
    with writable_state(project):
        if adopt:
            from nosayso.teach.instructions import adopt as adoption

            findings += adoption.adopt(plan)
        offers = owners.gather(plan)
        findings += [conflict.finding() for conflict in plan.conflicts] + owners.review(offers)
    is_written = not (check or dry_run or plan.conflicts)
    if is_written:
        plan.apply()
    changes, rows = plan.changes, [row for offer in offers.values() for row in offer.rows]
    if as_json:
        listed = [change._asdict() for change in changes]
        print_json(
            {"root": plan.place.root, "written": is_written, "changes": listed, "findings": findings, "sources": rows}
        )
    else:
        summaries = [offer.summary for offer in offers.values() if offer.summary]
        lines = [f"In {plan.place.root}", "", *change_lines([] if plan.conflicts else changes, is_written), *summaries]
        if weights and rows:
            from nosayso.kernel.render.columns import columns

            lines += ["", columns([list(row.values()) for row in rows], list(rows[0]))]
        lines += ["", as_text(findings)] if findings else []
        click.echo(inert("\n".join([*lines, *_advice(plan, bool(summaries), check, adopt)])))
    sys.exit(1 if (check and changes) or any(finding.action == "stop" for finding in findings) else 0)


def change_lines(changes: list[Change], is_written: bool) -> Iterator[str]:
    """Every removal is named."""
    many = {action: number for action, number in Counter(one.action for one in changes).items() if number > MOST_SHOWN}
    many.pop("remove", None)
    named = [(action, path) for action, path in changes if action not in many]
    for action, what in [*named, *((action, plural(number, "file")) for action, number in many.items())]:
        yield f"{_DONE[action] if is_written else f'Would {action}'} {what}"


def _advice(plan: Plan, has_sources: bool, check: bool, adopt: bool) -> list[str]:
    if plan.conflicts:
        can_adopt = any(one.owner == "instructions" and (one.is_alone or not one.is_edit) for one in plan.conflicts)
        return ["Nothing was changed." + " `nosayso sync --adopt` moves such text to its source." * (can_adopt > adopt)]
    if plan.changes:
        return ["Out of date. Run `nosayso sync`."] * check
    if has_sources:
        return ["Every file is up to date."]
    return [
        f"Nothing to sync. Write Markdown in {plan.place.ours}/instructions/" + ", or use --adopt" * (not adopt) + "."
    ]
