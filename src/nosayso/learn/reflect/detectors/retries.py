"""The same call, failing in the same way, with nothing changed in between."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import filterfalse

from nosayso.conduct.signs import error_of
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.quoting import short, spelled
from nosayso.learn.reflect.story import Step, Story, pack

KIND = "blind-retry"
TRIES = 3
"""A second try is a fair test for a fluke."""


def find(story: Story) -> Iterator[Mistake]:
    for steps in story.stretches():
        for tries in _series(steps):
            first = tries[0].event
            what = short(first.text, 60) or f"{first.tool} {os.path.basename(''.join(first.paths[:1]))}".strip()
            error = tries[0].error
            quote = f"`{what}` failed {len(tries)} times in a row" + (f": {error}" if error else "")
            topic = f"Retried `{what}` with nothing changed"
            yield mistake(KIND, topic, quote, tries[0], tries[1:], command=what, error=error)


def _series(steps: list[Step]) -> list[list[Step]]:
    series: list[list[Step]] = []
    live: dict[tuple[object, ...], list[Step]] = {}
    for step in steps:
        if not (live or step.failed):
            continue
        waits = any(spelled(command).startswith(tuple(pack("calls")["polls"])) for command in step.commands)
        if step.failed and step.event.output.strip() and not waits and _is_known_whole(step):
            key = _attempt(step)
            if key not in live:
                series.append(live.setdefault(key, []))
            live[key].append(step)
        elif waits or step.may_change:
            live.clear()
        elif step.event.action == "read":  # To look at a file again is the right answer to an edit that failed.
            live = {key: tries for key, tries in live.items() if tries[0].event.action != "write"}
    return [tries for tries in series if len(tries) >= TRIES]


def _is_known_whole(step: Step) -> bool:
    """No event tells the range of a read, or the names that a search looks for."""
    return step.event.action != "read" or (
        step.event.search is None and bool(step.event.paths) and "offset" not in step.event.output
    )


def _attempt(step: Step) -> tuple[object, ...]:
    event = step.event
    if step.commands:
        words = (word for command in step.commands for word in command.argv)
        return (*filterfalse(re.compile(pack("calls")["cosmetic"]).fullmatch, words), error_of(event.output))
    return event.tool, event.text, event.paths, event.edits, event.search, str(event.given), event.output
