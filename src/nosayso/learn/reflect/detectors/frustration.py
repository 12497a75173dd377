"""A prompt that shows frustration. What led to it is unknown, so it costs only itself and its answer."""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.conduct.signs import is_impatient
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.quoting import short
from nosayso.learn.reflect.sayings import split
from nosayso.learn.reflect.story import Story

KIND = "frustration"


def find(story: Story) -> Iterator[Mistake]:
    for prompt in story.fresh_prompts:
        if prompt.turn > 1 and is_impatient(text := prompt.event.text):
            said = text if len(text) < 120 else next(filter(is_impatient, split(text)), text)
            yield mistake(
                KIND, "You showed frustration", f'"{short(said)}"', prompt, story.steps[prompt.index : prompt.index + 2]
            )
