"""How the commands name a bundle and an entry, and tell of one that they cannot read."""

from __future__ import annotations

import os
from collections.abc import Sequence

import click

from nosayso.cli.shared import here
from nosayso.kernel import render
from nosayso.kernel.errors import Problem
from nosayso.memory import registry
from nosayso.memory.bundle import Bundle
from nosayso.memory.entry import Entry
from nosayso.memory.registry import Source

bundle_option = click.option("--bundle", metavar="FOLDER", help="Any bundle's folder, or the name of one of yours.")


def sources(bundle: str | None) -> list[Source]:
    """The one that `--bundle` names, or else all of the project's. A stranger's has no tier."""
    if bundle is None:
        return registry.checked(here())
    known, folder = registry.bundles(here()), os.path.realpath(bundle)
    if not os.path.isdir(folder) and (named := [source for source in known if source.name == bundle.lower()]):
        return named
    if not (bundle and os.path.isdir(folder)):
        raise Problem(f"`{bundle}` is no folder, nor one of your bundles ({', '.join(one.name for one in known)}).")
    folder = os.path.realpath(registry.bundle_in(folder))
    return [source for source in known if os.path.realpath(source.folder) == folder][:1] or [Source(bundle, "", folder)]


def find_entry(name: str, bundle: str | None = None, also: Sequence[Source] = ()) -> tuple[Source, Entry]:
    """By its id, its file, or a part of its id that no other has."""
    id = name.replace("\\", "/").removesuffix(".md")
    near: list[tuple[Source, str]] = []
    for source in (*sources(bundle), *also):
        folder = Bundle(source.folder)
        as_file = os.path.realpath(id).removeprefix(os.path.join(folder.folder, "")).replace(os.sep, "/")
        ids = folder.ids()
        if exact := next((one for one in (id, as_file) if one in ids), None):
            return source, folder.read(exact)
        near += [(source, one) for one in ids if id and id.casefold() in one.casefold()]
    if len(near) == 1:
        return near[0][0], Bundle(near[0][0].folder).read(near[0][1])
    if near:
        raise Problem(f"`{name}` fits {len(near)} entries. Choose one: {', '.join(one for _, one in near[:5])}.")
    raise Problem(f"there is no entry `{name}`. Find one with `nosayso memory search`.")


def shown(file: str) -> str:
    return file.removeprefix(os.path.join(os.path.realpath(os.getcwd()), ""))


def tell(trouble: str) -> None:
    folder = os.path.join(os.path.realpath(os.getcwd()), "")
    click.echo(render.inert(f"nosayso: {trouble.replace(folder, '', 1)}"), err=True)
