from __future__ import annotations

import re

import click

from nosayso.cli.person import require_person
from nosayso.cli.shared import answer, here, json_option
from nosayso.gate import pause
from nosayso.kernel.errors import Problem

UNITS = {"s": 1, "m": 60, "": 60, "h": 3600}
LONGEST = 24 * 3600


@click.command()
@click.argument("duration", default="30m")
@click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
@click.option("--end", is_flag=True, help="Switch the gate on again now.")
@json_option
def command(duration: str, reason: str, end: bool, as_json: bool) -> None:
    """Switch the gate off in this working tree for DURATION (30m unless given, 24h at most).

    Work done meanwhile is judged at the first stop afterwards.
    """
    given = re.fullmatch(r"(\d+(?:\.\d+)?) *([smh]?)", duration.strip().lower())
    seconds = float(given[1]) * UNITS[given[2]] if given else 0
    if not 0 < seconds <= LONGEST:
        raise Problem(f"cannot pause for {duration!r}. Give a time such as 90s, 30m or 2h, up to 24h.")
    if not end:
        require_person("pausing")
    project, seconds = here(), 0 if end else seconds
    pause.pause(project, seconds, reason)
    told = f"The gate is {pause.reason(project) or 'on'} in {project.root}."
    answer(as_json, {"root": project.root, "seconds": seconds, "reason": reason}, told)
