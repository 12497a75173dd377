"""The sentences that a person typed, and which of them say the same."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import TypeVar

from nosayso.conduct.signs import own_sentences

Item = TypeVar("Item")

LONGEST = 240
TYPED = 600
"""Characters. Of a longer prompt only the first line is surely the person's own."""
FEWEST_SHARED = 2
OF_SHORTER, OF_LONGER = 0.65, 0.5
"""The shares of their words that two sentences must have in common. What is said again is often said more briefly."""


def sentences(prompt: str) -> list[str]:
    """A command in backticks is part of its sentence. A pasted plan, a template or a skill's call is no saying."""
    if re.search(r"(?m)^#+ \w|^\W*\*\*\w|\A/\w|^<\w", prompt):
        return []
    prompt = prompt if len(prompt) <= TYPED else prompt.partition("\n")[0]
    return [each for each in split(prompt) if len(each) <= LONGEST]


def split(prompt: str) -> list[str]:
    return own_sentences(re.sub(r"(?<!`)`([^`\n]{1,40})`", r"\1", prompt))


def alike(items: Sequence[Item], gists: Sequence[Collection[str]]) -> list[list[Item]]:
    """Each joins the group whose first member shares most of its words, if that is enough."""
    groups: list[list[Item]] = []
    sizes: list[int] = []
    holding: dict[str, list[int]] = defaultdict(list)
    for item, gist in zip(items, gists, strict=True):
        for group, shared in Counter(group for word in gist for group in holding[word]).most_common(5):
            shorter, longer = sorted((sizes[group], len(gist)))
            if shared >= max(min(FEWEST_SHARED, longer), OF_SHORTER * shorter, OF_LONGER * longer):
                groups[group].append(item)
                break
        else:
            for word in gist:
                holding[word].append(len(groups))
            groups.append([item])
            sizes.append(len(gist))
    return groups
