from __future__ import annotations

import sys
import time

import click

from nosayso.cli.fleet.shared import chosen, names_argument, remarks, show
from nosayso.cli.shared import json_option, print_json
from nosayso.fleet.status import Status, statuses
from nosayso.kernel.phrases import span
from nosayso.kernel.render.columns import columns


@click.command()
@names_argument
@json_option
def command(names: tuple[str, ...], as_json: bool) -> None:
    """Show each repository's hooks, policy drift, audit trend and last run.

    It uses no network, and exits 1 if any of them needs attention.
    """
    rows = statuses(chosen(names))
    unwell = sum(bool(row.faults) for row in rows)
    if as_json:
        print_json({"ok": not unwell, "repositories": rows})
    else:
        table = columns(map(_cells, rows), ["", "Repository", "Hooks", "Policy", "Audit findings", "Last run"])
        total = f"{unwell} of {len(rows)} need{'s' * (unwell == 1)} attention." if unwell else "All is well."
        show(table, remarks((row.name, fault) for row in rows for fault in row.faults), total)
    sys.exit(bool(unwell))


def _cells(row: Status) -> list[str]:
    mark = "x" if row.faults else "✓"
    if row.problem:
        return [mark, row.name, "?", "?", "?", "?"]
    hooks = f"active: {', '.join(row.agents)}" if row.hooks == "active" else row.hooks
    trend = " → ".join(f"{audit['findings']:,}" for audit in row.audits[-3:])
    return [mark, row.name, hooks, row.policy.words if row.policy else "its own", trend or "no audit", _run(row)]


def _run(row: Status) -> str:
    if not (run := row.last_run):
        return "none"
    outcome = "damaged" if run["damage"] else run["outcome"]
    return ", ".join(filter(None, [f"{span(max(time.time() - run['time'], 0))} ago", run["agent"], outcome]))
