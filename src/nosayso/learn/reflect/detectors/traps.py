"""A way of writing commands that always fails, whatever the program. The pack lists them, each with its cure."""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.learn.reflect.detectors.commands import KIND
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.misuse import sprung
from nosayso.learn.reflect.quoting import as_typed, cited, short
from nosayso.learn.reflect.story import Story, pack


def find(story: Story) -> Iterator[Mistake]:
    for step in story.steps:
        if found := sprung(step):
            name, wrong, error = found
            trap, quote = pack("traps")[name], f"{cited(as_typed(wrong))} failed ({short(error, 100)})"
            facts = {"trap": name, "wrong": as_typed(wrong), "right": trap.get("instead", ""), "advice": trap["cure"]}
            yield mistake(KIND, trap["topic"], quote, step, [step], **facts)
