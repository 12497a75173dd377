"""What the commands have in common."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from nosayso.kernel import project, render
from nosayso.kernel.errors import Problem

_DONE = {"create": "Created", "edit": "Edited", "remove": "Removed"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
sign_option = click.option(
    "--sign", type=click.Path(exists=True, dir_okay=False), metavar="KEY", help="Sign the statement with this SSH key."
)


class Number(click.types.FloatParamType):
    """Unlike click's ranges, it refuses "nan", and keeps `x>=1` out of the help."""

    name = "n"

    def __init__(self, kind: type[float], least: float = -math.inf, most: float = math.inf) -> None:
        self.kind, self.least, self.most = kind, least, most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        with suppress(ValueError, OverflowError):
            if math.isfinite(number := self.kind(value)) and self.least <= number <= self.most:
                return number
        ends = "".join(
            f" {word} {end:,}" for word, end in (("from", self.least), ("to", self.most)) if math.isfinite(end)
        )
        raise click.BadParameter(f"give a {'whole ' * (self.kind is int)}number{ends}, and not {value!r}.", ctx, param)


def limit_option(text: str, default: int | None = None, least: int = 1, most: float = math.inf) -> Callable[[Any], Any]:
    return click.option("--limit", "-n", type=Number(int, least, most), default=default, show_default=True, help=text)


def _join(context: click.Context, _option: click.Parameter, address: str | None) -> None:
    if address is not None and not context.resilient_parsing:
        from nosayso.kernel.cluster import joined

        context.with_resource(joined(address))


scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", callback=_join, expose_value=False, help="Do the work on this Dask cluster."
)

FORMATS = ("text", "json", "sarif", "markdown")


def format_options(command: Callable[..., None]) -> Callable[..., None]:
    """`shape`, `as_json` and `output`, for `printed`."""

    def pairs(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> list[tuple[str, str]]:
        found = [(name.lower(), file) for name, _, file in (value.partition("=") for value in values)]
        if not all(name in FORMATS and file for name, file in found):
            raise click.BadParameter(f"write it as FORMAT=FILE, with one of {', '.join(FORMATS)}.")
        return found

    choice, also = click.Choice(FORMATS, case_sensitive=False), "Also write this. Repeatable."
    command = click.option("--output", "-o", multiple=True, callback=pairs, metavar="FORMAT=FILE", help=also)(command)
    return click.option("--format", "shape", type=choice, default="text", help="What to print.")(json_option(command))


def printed(
    shape: str, as_json: bool, output: list[tuple[str, str]], other: str | None = None
) -> list[tuple[str, str]]:
    """Each format with its file. `other` is a file that the command writes besides."""
    if as_json and shape not in ("text", "json"):
        raise click.UsageError("Only one format can be printed. Use --output FORMAT=FILE for the others.")
    is_taken = "-" in (other, *(file for _, file in output))
    return output if is_taken else [("json" if as_json else shape, "-"), *output]


def here() -> project.Project:
    return project.find(os.getcwd())


def project_here() -> project.Project:
    """For a command that makes no sense in just any folder."""
    found = here()
    if not found.bounded:
        raise Problem(f"{found.root} is not a project. Go to one, or run `git init` here.")
    return found


def deed(action: str, is_done: bool) -> str:
    """What became of a file, or what would."""
    return _DONE[action] if is_done else f"Would {action}"


def is_unattended() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


def write_output(file: str, text: str) -> None:
    """To a file, or for "-" to standard output."""
    if file == "-":
        click.echo(text)
    else:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_bytes(f"{text}\n".encode())


def answer(as_json: bool, value: object, text: str) -> None:
    """The result, for a program or for a person."""
    print_json(value) if as_json else click.echo(render.inert(text))


def print_json(value: object, exact: bool = False) -> None:
    """Secrets are masked, as the output may end in a log, unless a program needs the person's own text `exact`."""
    click.echo(json.dumps(value, indent=2, default=lambda record: record.fields()) if exact else render.as_json(value))
