"""Each limit of docs/limits.md, tried from both sides through a hook or a command. The page gives the numbers."""

import json
import re
from functools import partial
from pathlib import Path

from support.faults import stores
from support.faults.limits import calls, doing, files, growth, kept, stops
from support.faults.site import REFUSED, cap_memory, scratch

PAGE = Path(__file__).parents[4] / "docs/limits.md"
LIMITS = {limit.name: limit for part in (files, calls, stops, growth, kept) for limit in part.LIMITS}
STEP, SLACK, NOISE = 10, 2, 1.0
"""Ten times the size may take twenty times as long, and a second more."""


def stated():
    """By row, each number in its limit, or "" where it has none."""
    rows = [row.split(" | ") for row in PAGE.read_text("utf-8").partition("## Faults")[0].splitlines()]
    limits = {row[0][2:]: row[1] for row in rows if row[1:] and not row[0].startswith(("| **", "| What"))}
    return {what: re.findall(doing.NUMBER, limit) or [""] for what, limit in limits.items()}


def row_of(limit):
    return next((row for row in stated() if row.startswith(limit.row)), limit.row)


def attempt(folder, limit, size):
    """What the product says to an input of this size, and the seconds of CPU that it takes."""
    place = scratch(folder / str(size), stores.FILES)
    outcome = place.run(partial(doing.measured, limit.job, size, folder.parent / "limits-cache"), cap_memory)
    assert outcome.status in (0, REFUSED), f"at {size:,}, status {outcome.status}: {outcome.output[-800:]}"
    return outcome.output, json.loads((place.home / doing.SPENT).read_text())


def hold(folder, name, grown=True):
    """Raises unless the page is right about it. Gives the seconds by size."""
    limit, seconds = LIMITS[name], {}
    under, over = limit.size - limit.margin, limit.over or limit.size + limit.margin + 1
    sizes = [under, over] if limit.past else [under]
    sizes = (
        [*[under // STEP] * (under >= 1000), *sizes, *[under * STEP] * (limit.far and under * STEP > over)]
        if grown
        else sizes
    )
    for size in sizes:
        said, seconds[size] = attempt(folder, limit, size)
        is_past = bool(limit.past) and size > under
        wanted = limit.past if is_past else limit.under
        assert re.search(wanted, said, re.DOTALL), f"at {size:,} it does not say /{wanted}/: {said[-800:]}"
        assert is_past or not re.search(limit.past or "unchecked", said, re.DOTALL), f"at {size:,}: {said[-800:]}"
    for size in seconds.keys() - {min(seconds)}:
        smaller = max(one for one in seconds if one < size)
        most = seconds[smaller] * size / max(smaller, 1) * SLACK + NOISE
        assert not grown or seconds[size] < most, f"the time grows faster than the job: {seconds}"
    return seconds
