"""A prompt that shows frustration. What led to it is unknown, so it costs only itself and its answer."""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.conduct.signs import is_impatient
from nosayso.learn.reflect.sayings import split
from nosayso.learn.reflect.story import Mistake, Story, mistake, short

KIND = "frustration"


def find(story: Story) -> Iterator[Mistake]:
    for prompt in story.fresh_prompts:
        if prompt.turn > 1 and is_impatient(text := prompt.event.text):
            said = text if len(text) < 120 else next(filter(is_impatient, split(text)), text)
            yield mistake(
                KIND, "You showed frustration", f'"{short(said)}"', prompt, story.steps[prompt.index : prompt.index + 2]
            )
