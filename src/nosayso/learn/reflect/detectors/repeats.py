"""A correction or a constraint that the person had to give more than once."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from nosayso.conduct import signs
from nosayso.kernel.lean import digest
from nosayso.learn.reflect import bans
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.quoting import short
from nosayso.learn.reflect.sayings import alike, sentences
from nosayso.learn.reflect.story import Story, pack

KIND = "repeated-correction"
RESENT = 200
"""Characters. A sentence that recurs word for word in longer prompts, or in ones of several lines, is a template."""


def find(story: Story) -> Iterator[Mistake]:
    for prompt in story.fresh_prompts:
        text, before = prompt.event.text, story.before(prompt)
        for sentence in sentences(text):
            again = bool(re.search(pack("prompts")["again"], sentence))
            corrects = re.search(pack("prompts")["corrects"], sentence) and not sentence.endswith("?")
            if again or corrects or signs.constraints(sentence):
                said = short(sentence)
                facts = {"said": said, "gist": sorted(signs.gist(sentence)), "ban": bans.broken(sentence, before)}
                is_typed = len(text) <= RESENT and "\n" not in text.strip()
                facts["prompt"] = digest(f"{prompt.event.time} {text}" if is_typed else sentence)
                found = mistake(KIND, "", f'"{said}"', prompt, story.redone(prompt), **facts)
                yield found.replace(proven=again and prompt.turn > 1)


def settle(found: Sequence[Mistake]) -> Iterator[Mistake]:
    cited: set[str] = set()
    for tellings in sorted(alike(found, [each.facts["gist"] for each in found]), key=len, reverse=True):
        once = {each.facts["prompt"]: each for each in tellings if each.facts["prompt"] not in cited}
        if len({(each.session, each.time) for each in once.values()}) > 1 or any(each.proven for each in once.values()):
            cited.update(once)
            plainest = min(once.values(), key=lambda each: (each.proven, each.time)).facts
            topic = f'You had to repeat "{short(plainest["said"], 90)}"'
            said = {"said": plainest["said"] if len(plainest["gist"]) > 1 else ""}  # "Again, no" teaches nothing.
            yield from (each.replace(topic=topic, facts=each.facts | said) for each in once.values())
