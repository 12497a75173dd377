"""A file that the agent looks for where it is not, in session after session, before it finds the right one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from nosayso.learn.reflect.detectors.commands import KIND, SEARCH
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.quoting import short
from nosayso.learn.reflect.story import Step, Story, pack


def find(story: Story) -> Iterator[Mistake]:
    for steps in story.stretches():
        reads = [
            step for step in steps if step.event.action == "read" and step.event.search is None and step.event.paths
        ]
        for at, step in enumerate(reads):
            if not step.event.status or not re.search(pack("calls")["no_file"], step.event.output[:200]):
                continue
            later = (one for one in reads[at + 1 : at + 1 + SEARCH] if one.event.status == 0)
            right = next((one for one in later if _stem(one) == _stem(step)), None)
            if right and (wrong := _name(step)) != (found := _name(right)):
                quote = f"`{wrong}` does not exist; `{found}` does"
                topic, facts = f"Looked for `{wrong}`, which is not there", {"shape": wrong, "advice": f"{quote}."}
                yield mistake(KIND, topic, quote, step, [step, right], **facts).replace(proven=False)


def _name(step: Step) -> str:
    return short(step.relative(step.event.paths[0]))


def _stem(step: Step) -> str:
    return PurePosixPath(step.relative(step.event.paths[0])).stem.lower()
