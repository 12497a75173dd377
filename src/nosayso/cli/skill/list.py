from __future__ import annotations

import shutil

import click

from nosayso.cli.shared import json_option, print_json
from nosayso.cli.skill import library_here, user_option
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json
from nosayso.kernel.render.columns import columns
from nosayso.teach.generated import Plan
from nosayso.teach.place import Place
from nosayso.teach.skills import editing
from nosayso.teach.skills.library import Library
from nosayso.teach.skills.origins import BUNDLED
from nosayso.teach.skills.skill import Skill


@click.command()
@user_option
@json_option
def command(user: bool, as_json: bool) -> None:
    """Show which skill serves what and where it came from, then the bundled skills that are not installed."""
    library, bundled = library_here(user), editing.bundled()
    active = {skill.name for skill in library.active()}
    rows: list[Json] = [
        _row(skill) | {"from": _origin(library, skill, bundled), "active": skill.name in active}
        for skill in library.with_shared.values()
    ]
    home = Library(Plan(Place()))
    personal = [] if user else home.names_in(home.folder)
    others = [_row(skill) for name, skill in bundled.items() if name not in (*library.with_shared, *personal)]
    if as_json:
        print_json({"skills": rows, "personal": personal, "available": others, "unmanaged": library.unmanaged()})
        return
    parts = []
    if rows:
        cells = [[one["name"], one["bucket"], one["from"] + ", held back" * (not one["active"])] for one in rows]
        parts.append(_table(cells, rows, ["Skill", "Bucket", "From"]))
    if personal:
        parts.append(f"Yours in all projects: {', '.join(personal)}. `nosayso skill list --user` shows them.")
    if unmanaged := library.unmanaged():
        lead = "Not managed. `nosayso skill add FOLDER` gives one to every agent:"
        parts.append("\n  ".join([lead, *map(one_line, unmanaged)]))
    if others:
        table = _table([[one["name"], one["bucket"]] for one in others], others, ["Bundled", "Bucket"])
        parts.append(f"{table}\n\nAdd one with `nosayso skill add NAME`.")
    click.echo("\n\n".join(parts))


def _row(skill: Skill) -> Json:
    return {"name": skill.name, "bucket": skill.bucket, "tokens": skill.cost, "description": skill.description}


def _origin(library: Library, skill: Skill, bundled: dict[str, Skill]) -> str:
    if not (origin := library.origins.get(skill.name)):
        return "the team's" if library.place.is_shared(skill.folder) else "yours"
    is_behind = origin.source == BUNDLED and bundled.get(skill.name, skill).seal != origin.seal
    return f"{origin}{', edited' if library.is_edited(skill.name) else ', outdated' * is_behind}"


def _table(cells: list[list[str]], rows: list[Json], header: list[str]) -> str:
    """The first sentence of each description, as far as the terminal has room."""
    used = max(map(len, columns(cells, header).split("\n")))
    room = max(shutil.get_terminal_size((120, 0)).columns - used - 3, 40)
    serves = (one_line(row["description"].partition(". ")[0], room) for row in rows)
    return columns(([*one, text] for one, text in zip(cells, serves, strict=True)), [*header, "Serves"])
