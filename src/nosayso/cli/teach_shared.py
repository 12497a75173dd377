"""What `sync`, `skill` and `team` have in common."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Sequence

import click

from nosayso.cli.shared import deed, here, print_json
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding, as_text, plural
from nosayso.kernel.render import inert
from nosayso.teach.generated import Change
from nosayso.teach.place import Place

MOST_SHOWN = 20


def place_here(user: bool) -> Place:
    if user:
        return Place()
    project = here()
    if not project.bounded and project.root == Place().root:
        raise Problem("this is your home folder. Go to a project, or add --user.")
    return Place(project)


def change_lines(changes: list[Change], is_written: bool) -> Iterator[str]:
    """Every removal is named."""
    many = {action: number for action, number in Counter(one.action for one in changes).items() if number > MOST_SHOWN}
    many.pop("remove", None)
    named = [(action, path) for action, path in changes if action not in many]
    for action, what in [*named, *((action, plural(number, "file")) for action, number in many.items())]:
        yield f"{deed(action, is_written)} {what}"


def report(lines: Sequence[str], findings: Sequence[Finding], as_json: bool, **fields: object) -> None:
    """Prints the lines or the fields, and exits 1 if a finding stops."""
    if as_json:
        print_json(fields | {"findings": findings})
    else:
        click.echo(inert("\n".join([*lines, *(["", as_text(findings)] if findings else [])]).strip("\n")))
    sys.exit(1 if any(finding.action == "stop" for finding in findings) else 0)
