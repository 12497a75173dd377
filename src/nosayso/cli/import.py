from __future__ import annotations

import sys

import click

from nosayso.cli.shared import dry_run_option, here, json_option
from nosayso.importing.keeping import Item, take_over
from nosayso.kernel import render
from nosayso.kernel.finding import plural
from nosayso.kernel.render.columns import columns

KINDS = {
    "flow": ("flow", "paused; `nosayso flow resume NAME` takes one up"),
    "lesson": ("lesson", "in .nosayso/memory/imported, unreviewed"),
    "spec": ("spec", "in .nosayso/memory/imported, as drafts"),
    "claim": ("claim", 'in .nosayso/memory/imported, as drafts: a "done" there is no evidence'),
    "event": ("progress event", "in .nosayso/progress"),
    "limit": ("write limit", "under [write] in .nosayso/config.toml"),
}


@click.command()
@dry_run_option
@json_option
def command(dry_run: bool, as_json: bool) -> None:
    """Read .kbd-orchestrator, .prometheus and .agent-os into flows, memory and the write policy.

    They are left as they are, and it is safe to repeat. Exits 1 if a file was broken, and left out.
    """
    items, problems = take_over(here(), dry_run)
    report = {"dry_run": dry_run, "items": items, "problems": problems}
    click.echo(render.as_json(report) if as_json else render.inert(_text(items, problems, dry_run)))
    sys.exit(bool(problems))


def _text(items: list[Item], problems: list[str], dry_run: bool) -> str:
    new = [item for item in items if item.new]
    counts = {kind: sum(item.kind == kind for item in new) for kind in KINDS}
    rows = [(plural(count, KINDS[kind][0]), KINDS[kind][1]) for kind, count in counts.items() if count]
    title = "Nothing new to import" if not new else "Would import" if dry_run else "Imported"
    known = f" ({len(items) - len(new):,} came earlier)" if len(items) > len(new) else ""
    flows = [(item.name, f"from {item.source}") for item in new if item.kind == "flow"]
    parts = [title + known + (":" if new else "."), rows and columns(rows), flows and columns(flows)]
    parts.append("\n".join(f"x {render.line(problem)}" for problem in problems))
    return "\n\n".join(str(part) for part in parts if part)
