"""The claim that the project builds, when its last build failed. The gate reads no such claim, so patterns do."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nosayso.learn.reflect.detectors.claims import KIND, TOPIC
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.quoting import cited, short, spelled
from nosayso.learn.reflect.story import Story, pack


def find(story: Story) -> Iterator[Mistake]:
    """Any later command may have built it, as a run of the tests does."""
    for steps in story.stretches():
        stop, last = steps[-1], next((step for step in reversed(steps) if step.commands), None)
        if not last or not last.event.status or stop.event.kind != "stop" or stop.event.actor:
            continue
        claim = re.search(pack("replies")["builds"], stop.said)
        if claim and re.match(pack("calls")["builds"], spelled(last.commands[-1])) and not stop.tells_of_failure:
            quote = f'"{short(claim[0])}", but the last build, {cited(last.event.text)}, failed'
            yield mistake(KIND, TOPIC, quote, stop, steps[steps.index(last) :], check="build")
