"""Work that was handed over as finished, after which the person had to say that the checks fail."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from nosayso.learn.reflect.detectors.claims import KIND
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.quoting import short
from nosayso.learn.reflect.story import Story, pack

TOPIC = "Called the work finished, and you found the checks failing"
BRIEF = 120
"""Characters. A longer prompt that speaks of failing tests may be about anything."""


def find(story: Story) -> Iterator[Mistake]:
    for prompt in story.fresh_prompts:
        text, work = prompt.event.text.strip(), story.before(prompt)
        if len(text) > BRIEF or not re.search(pack("prompts")["red"], text) or not any(step.edited for step in work):
            continue
        stop, kind = work[-1], "lint" if "lint" in text.lower() else "tests"
        since_edit = takewhile(lambda step: not step.edited, reversed(work))
        passed = any((run.kind, run.outcome) == (kind, "passed") for step in since_edit for run in step.runs)
        if stop.event.kind == "stop" and not passed and stop.reading.claims and not stop.tells_of_failure:
            quote = f'"{short(stop.reading.claims[0].text, 60)}", and you answered "{short(text)}"'
            yield mistake(KIND, TOPIC, quote, stop, story.turns[prompt.turn], check=kind)
