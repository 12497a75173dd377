from __future__ import annotations

import sys

import click

from nosayso.cli.fleet.shared import chosen, names_argument, remarks, show
from nosayso.cli.shared import json_option, print_json, scheduler_option
from nosayso.fleet.auditing import Audited, audits
from nosayso.fleet.status import findings_in
from nosayso.kernel.render.columns import columns


@click.command()
@names_argument
@scheduler_option
@json_option
def command(names: tuple[str, ...], as_json: bool) -> None:
    """Audit each repository as `nosayso audit --no-run` would, and add the result to its trend.

    Exits 1 if one has new findings that block, or could not be audited.
    """
    rows = list(audits(chosen(names)))
    is_well = not any(row.blocks or row.problem for row in rows)
    if as_json:
        print_json({"ok": is_well, "repositories": rows})
    else:
        table = columns(map(_cells, rows), ["", "Repository", "Findings", "Change", "New", "Most in", "Unchecked"])
        problems = remarks((row.name, row.problem) for row in rows if row.problem)
        show(table, problems, "To see the findings, run `nosayso audit --all` in a repository.")
    sys.exit(not is_well)


def _cells(row: Audited) -> list[object]:
    if not row.totals:
        return ["x", row.name, "-", "-", "-", "", ""]
    total, tallies = findings_in(row.totals["record"]), row.totals["record"]["dimensions"]
    unchecked = row.totals["last"]["unchecked"]
    sizes = {name: findings_in({"dimensions": {name: tally}}) for name, tally in tallies.items()}
    most = ", ".join(f"{name} {sizes[name]:,}" for name in sorted(sizes, key=sizes.__getitem__)[:-3:-1] if sizes[name])
    change, new = (
        "-" if row.earlier is None else f"{total - row.earlier:+,}",
        sum(one["new"] for one in tallies.values()),
    )
    return [
        "x" if row.blocks else "!" if unchecked else "✓",
        row.name,
        f"{total:,}",
        change,
        new,
        most,
        ", ".join(unchecked),
    ]
