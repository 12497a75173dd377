from __future__ import annotations

import sys

import click

from nosayso.cli.shared import dry_run_option, here, json_option, print_json
from nosayso.cli.teach_shared import change_lines, place_here
from nosayso.kernel.finding import Finding, as_text
from nosayso.kernel.render import inert
from nosayso.kernel.sandboxed import writable_state
from nosayso.teach import owners
from nosayso.teach.conflict import Conflict
from nosayso.teach.generated import Plan


@click.command()
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if a file is out of date.")
@click.option("--adopt", is_flag=True, help="First turn existing files, and edits to generated text, into sources.")
@click.option("--user", is_flag=True, help="Sync your own sources, which hold in all your projects.")
@click.option("--weights", is_flag=True, help="List each source with its lines and tokens.")
@dry_run_option
@json_option
def command(check: bool, adopt: bool, user: bool, weights: bool, dry_run: bool, as_json: bool) -> None:
    """Generate each agent's files from the sources in .nosayso. What people wrote in them stays."""
    if check and adopt:
        raise click.UsageError("To see what --adopt would do, add --dry-run.")
    plan = Plan(place_here(user))
    with writable_state(here()):
        findings = _adopt(plan) if adopt else []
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


def _adopt(plan: Plan) -> list[Finding]:
    from nosayso.teach.instructions import adopt
    from nosayso.teach.skills import editing

    editing.carry_back(plan)
    return adopt.adopt(plan)


def _advice(plan: Plan, has_sources: bool, check: bool, adopt: bool) -> list[str]:
    if plan.conflicts:
        can_adopt = not adopt and any(map(_is_adoptable, plan.conflicts))
        return ["Nothing was changed." + " `nosayso sync --adopt` moves such text to its source." * can_adopt]
    if plan.changes:
        return ["Out of date. Run `nosayso sync`."] * check
    if has_sources:
        return ["Every file is up to date."]
    return [
        f"Nothing to sync. Write Markdown in {plan.place.ours}/instructions/" + ", or use --adopt" * (not adopt) + "."
    ]


def _is_adoptable(conflict: Conflict) -> bool:
    if conflict.owner == "instructions":
        return conflict.can_carry_back or not conflict.is_edit
    return conflict.owner == "skills" and conflict.can_carry_back
