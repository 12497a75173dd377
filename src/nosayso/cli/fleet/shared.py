"""What the fleet's commands have in common."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence

import click

from nosayso.fleet import registry
from nosayso.fleet.registry import Member
from nosayso.kernel.errors import Problem
from nosayso.kernel.redact import redact
from nosayso.kernel.render import inert

names_argument = click.argument("names", metavar="[REPOSITORY]...", nargs=-1)
publish_option = click.option("--publish", is_flag=True, help="Push the branch, and open a pull request with `gh`.")


def chosen(names: Sequence[str]) -> list[Member]:
    if not (members := registry.members(names)):
        raise Problem("the fleet is empty. Name your repositories, or a folder of them: `nosayso fleet add FOLDER`.")
    return members


def show(*parts: str) -> None:
    click.echo(inert(redact("\n\n".join(filter(None, parts)))))


def remarks(pairs: Iterable[tuple[str, str]]) -> str:
    """Each remark once, under the names of all the repositories that it is about."""
    about: dict[str, list[str]] = {}
    for name, remark in pairs:
        about.setdefault(remark, []).append(name)
    groups: dict[str, list[str]] = {}
    for remark, names in about.items():
        groups.setdefault(", ".join(names), []).append(textwrap.indent(remark, "    ").lstrip())
    return "\n".join("\n  x ".join([names, *texts]) for names, texts in groups.items())
