"""A file that the agent looks for where it is not, in session after session, before it finds the right one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from nosayso.learn.reflect.detectors.commands import KIND, SEARCH
from nosayso.learn.reflect.story import Mistake, Step, Story, mistake, pack, short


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
    return short(re.sub(rf"^{re.escape(step.event.cwd)}[/\\]", "", step.event.paths[0]))


def _stem(step: Step) -> str:
    return os.path.splitext(os.path.basename(step.event.paths[0]))[0].lower()
