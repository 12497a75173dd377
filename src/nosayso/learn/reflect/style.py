"""Drafts a skill on how the person likes to work, from what they ask for again and again."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from nosayso.conduct.signs import gist
from nosayso.kernel import frontmatter
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.lean import Json
from nosayso.learn.reflect.detectors import repeats
from nosayso.learn.reflect.lessons import Lesson
from nosayso.learn.reflect.quoting import short
from nosayso.learn.reflect.sayings import alike, sentences
from nosayso.learn.reflect.story import Story, pack

NAME = "working-style"
DESCRIPTION = (
    "How this user likes to work: their standing instructions, and what they usually ask for next. "
    "Use at the start of a coding task, and before reporting one as finished."
)
MOST_WORDS, MOST_LINES = 14, 15
ONE_IN = 100
"""A request recurs if it comes in two sessions, and in this share of a long history."""


def requests(story: Story) -> list[str]:
    """The short orders in a session, without the politeness around them."""
    said = (sentence for prompt in story.fresh_prompts for sentence in sentences(prompt.event.text))
    orders = (re.sub(pack("prompts")["courtesy"], "", sentence).strip(" ?!.,:").split() for sentence in said)
    verbs = pack("prompts")["verbs"].split()
    kept = (words for words in orders if 0 < len(words) <= MOST_WORDS and words[0].lower() in verbs)
    return [order for order in dict.fromkeys(short(" ".join(words)) for words in kept) if _is_general(order)]


def draft(scans: Sequence[Json], lessons: Sequence[Lesson]) -> str:
    standing = {each.advice: len(each.sessions) for each in lessons if each.kind == repeats.KIND and each.advice}
    sections = {
        "Standing instructions\n\nThe user has had to say each of these more than once. Follow them unasked.": standing,
        "Usual requests\n\nExpect these. Have the work ready for them, and offer the one that fits. "
        "Commit, push or publish only when asked.": _recurring(scans, [gist(said) for said in standing]),
    }
    parts = [f"## {heading}\n\n{_listed(counts)}" for heading, counts in sections.items() if counts]
    if not parts:
        seen = plural(len(scans), "session")
        raise Problem(f"no request recurs in {seen}. Try again in a few days; `--all` reads every project's.")
    fields = {"name": NAME, "description": DESCRIPTION, "metadata": {"bucket": "learned"}}
    return frontmatter.compose(fields, "\n\n".join(["# Working style", *parts]))


def _is_general(order: str) -> bool:
    """Requests such as "fix it" tell nothing of how somebody works."""
    return not re.search(r"\d|…", order) and (len(gist(order)) > 1 or order.lower().startswith(("commit", "push")))


def _recurring(scans: Sequence[Json], taken: Sequence[frozenset[str]]) -> dict[str, int]:
    """Each in its commonest wording, with its number of sessions."""
    asked = [(text, number) for number, scan in enumerate(scans) for text in scan["requests"]]
    wordings = Counter(text.lower() for text, _ in asked)
    asked.sort(key=lambda each: (-wordings[each[0].lower()], len(each[0])))
    groups = alike(asked, [gist(text) for text, _ in asked])
    counts = {group[0][0]: len({number for _, number in group}) for group in groups if gist(group[0][0]) not in taken}
    return {text: count for text, count in counts.items() if count >= max(2, len(scans) / ONE_IN)}


def _listed(counts: dict[str, int]) -> str:
    commonest = Counter(counts).most_common(MOST_LINES)
    return "\n".join(f"- {text[0].upper()}{text[1:]} ({plural(count, 'session')})" for text, count in commonest)
