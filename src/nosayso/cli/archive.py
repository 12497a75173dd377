from __future__ import annotations

import time

import click

from nosayso import shelf
from nosayso.cli.shared import dry_run_option, here, json_option, print_json, project_here
from nosayso.kernel.project import Project
from nosayso.kernel.render.columns import columns


@click.command()
@click.option("--list", "listing", is_flag=True, help="Show what has been put away, by this or by `reset`.")
@click.option("--restore", metavar="ID", is_flag=False, flag_value="last", help="Bring that back; by default the last.")
@dry_run_option
@json_option
def command(listing: bool, restore: str | None, dry_run: bool, as_json: bool) -> None:
    """Move .nosayso and this working tree's runs and snapshots to your data folder. Nothing is deleted.

    The hooks stay, with the built-in policy. `nosayso uninstall` takes them out.
    """
    if listing and restore:
        raise click.UsageError("Give --list or --restore, not both.")
    if listing:
        _list(here(), as_json)
    elif restore:
        _restore(here(), restore, dry_run, as_json)
    else:
        put_away(project_here(), "archive", dry_run, as_json)


def put_away(project: Project, kind: str, dry_run: bool, as_json: bool) -> None:
    items, box = shelf.contents(project, everything=kind == "archive"), None
    if items and not dry_run:
        shelf.require_quiet(project)
        box = shelf.put_away(project, kind, items)
    if as_json:
        print_json({"id": box and box.id, "folder": box and str(shelf.folder(project, box.id)), "items": items})
    elif box:
        click.echo(f"Put away {_named(items)}\nin {shelf.folder(project, box.id)}")
        click.echo(f"To bring it back: nosayso archive --restore {box.id}")
    else:
        click.echo(f"Would put away {_named(items)}." if items else f"There is nothing to put away in {project.root}.")


def _restore(project: Project, name: str, dry_run: bool, as_json: bool) -> None:
    box, replaced = shelf.find(project, name), None
    displaced = shelf.in_the_way(project, box)
    if not dry_run:
        shelf.require_quiet(project)
        replaced = shelf.bring_back(project, box)
    if as_json:
        print_json({"id": box.id, "items": box.items, "displaced": displaced, "replaced": replaced and replaced.id})
        return
    click.echo(f"{'Would bring' if dry_run else 'Brought'} back {_named(box.items)}.")
    if displaced:
        where = f"is now in archive {replaced.id}" if replaced else "would be put away"
        click.echo(f"What had taken its place ({_named(displaced)}) {where}.")


def _list(project: Project, as_json: bool) -> None:
    boxes = shelf.boxes(project)
    rows = [(b.id, time.strftime("%Y-%m-%d %H:%M", time.localtime(b.time)), b.kind, _named(b.items)) for b in boxes]
    if as_json:
        print_json(boxes)
    else:
        click.echo(columns(rows, ("id", "when", "by", "what")) if rows else "Nothing has been put away.")


def _named(items: list[str]) -> str:
    names = (item.replace("project", shelf.OWN, 1) if item.startswith("project/") else "" for item in items)
    return ", ".join(dict.fromkeys(name or "the runs and snapshots" for name in names))
