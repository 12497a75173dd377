"""A way of writing commands that always fails, whatever the program. The pack lists them, each with its cure."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nosayso.learn.reflect.detectors.commands import KIND
from nosayso.learn.reflect.misuse import TOLD
from nosayso.learn.reflect.story import Mistake, Story, as_typed, mistake, pack, short, spelled


def find(story: Story) -> Iterator[Mistake]:
    for step in story.steps:
        event = step.event
        for name, trap in pack("traps").items() if step.commands else ():
            error = re.search(trap["error"], event.output[:TOLD], re.M)
            if error and (wrong := next((c for c in step.commands if re.search(trap["command"], spelled(c))), None)):
                quote = f"`{short(as_typed(wrong), 70)}` failed ({short(error[0], 80)})"
                facts = {"trap": name, "wrong": as_typed(wrong), "right": trap.get("instead", "")}
                yield mistake(KIND, trap["topic"], quote, step, [step], **facts)
                break
