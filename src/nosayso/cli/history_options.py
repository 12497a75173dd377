"""The options that choose which past sessions a command reads."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from nosayso.cli.shared import here
from nosayso.kernel.project import Project

if TYPE_CHECKING:
    from nosayso.learn.history import Past

Command = Callable[..., None]


class Chosen(NamedTuple):
    project: Project | None
    since: float
    paths: tuple[str, ...]

    def sessions(self) -> list[Past]:
        from nosayso.learn import history

        return history.sessions(*self)


def history_options(everywhere: bool = False) -> Callable[[Command], Command]:
    """Gives a command `history: Chosen`: this repository's sessions, unless `everywhere` or `--from` is given."""
    usual = "all" if everywhere else "this one, or all with --from"

    def decorate(command: Command) -> Command:
        @click.option(
            "--from",
            "paths",
            multiple=True,
            type=click.Path(exists=True),
            help="Read this transcript or folder of them, not the agents' own folders. Repeatable.",
        )
        @click.option("--since", metavar="DAY", callback=_since, help="A date such as 2026-03-01, or an age: 7d, 4w.")
        @click.option("--all/--here", "whole", default=None, help=f"All repositories, or this one.  [default: {usual}]")
        @functools.wraps(command)
        def chosen(*args: Any, paths: tuple[str, ...], since: float, whole: bool | None, **options: Any) -> None:
            whole = everywhere or bool(paths) if whole is None else whole
            command(*args, history=Chosen(None if whole else here(), since, paths), **options)

        return chosen

    return decorate


def _since(_context: click.Context, _option: click.Parameter, given: str | None) -> float:
    """The midnight at which that day began."""
    if given is None:
        return 0.0
    try:
        if age := re.fullmatch(r"(\d+) ?([dw])", given.strip().lower()):
            day = date.today() - timedelta(int(age[1]) * (7 if age[2] == "w" else 1))
        else:
            day = date.fromisoformat(given.strip())
        return datetime.combine(max(day, date(1971, 1, 1)), datetime.min.time()).timestamp()
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{given!r} is no day. Write a date such as 2026-03-01, or an age: 7d, 4w.") from None
