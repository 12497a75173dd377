"""What counts as the same error, as an impatient prompt and as a repeated one: for live rules and for hindsight."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache

from nosayso.kernel import packs

READ = 20_000
"""Characters from the end of an output, or from the start of a prompt."""
ERROR_LINES = 5
FEWEST_WORDS = 3
OVERLAP = 0.6
TYPED = 1500
"""Characters. A longer prompt is mostly pasted."""


def error_of(output: str) -> str:
    """The lines that tell what went wrong, less what differs from run to run. Two errors are the same if these are."""
    lines = [line.strip()[:300] for line in re.sub(r"\x1b\[[\d;]*m", "", output[-READ:]).splitlines() if line.strip()]
    telling = list(filter(_pattern("error").search, lines)) or lines[-ERROR_LINES:]
    return "\n".join(dict.fromkeys(map(_blanked, telling[:ERROR_LINES])))


def is_impatient(prompt: str) -> bool:
    return bool(_pattern("impatient").search(own_words(prompt)))


def constraints(prompt: str) -> list[str]:
    """The sentences that say what must, or must never, be done."""
    return [each for each in own_sentences(prompt) if _pattern("constraint").search(each) and not each.endswith("?")]


def gist(text: str) -> frozenset[str]:
    """The words that tell what a text is about, without their endings."""
    from Stemmer import Stemmer  # type: ignore[import-not-found]

    words = set(re.findall(r"\w+", own_words(text).lower())) - _filler()
    return frozenset(Stemmer("english").stemWords(words))


def repeats(one: Collection[str], other: Collection[str], fewest: int = FEWEST_WORDS) -> bool:
    """Whether two gists say the same. "Commit and push" is too short to be a repeat."""
    shared = len(set(one).intersection(other))
    return shared >= fewest and shared >= OVERLAP * max(len(one), len(other))


def own_sentences(prompt: str) -> list[str]:
    return [" ".join(part.split()) for part in re.split(r"(?<=[.!?])\s+|\n", own_words(prompt)) if part.strip()]


def own_words(prompt: str) -> str:
    """Without the code, the quotations and the logs that were pasted into it."""
    text = re.sub(r"(?m)^(  |\t).*", "", unquoted(prompt[:READ])).strip()
    return text if len(text) <= TYPED else text.partition("\n\n")[0][:TYPED]


def unquoted(text: str) -> str:
    quoted = r'(?s:```.*?(```|\Z))|`[^`\n]*`|"[^"\n]*"|\bhttps?://\S+|(?m:^>.*)'
    return re.sub(quoted, "…", text.replace("\u2019", "'"))


def _blanked(line: str) -> str:
    """Folders go and the file's name stays, as do the digits of a name such as `test_v2`."""
    line = re.sub(r"(?<![\w.~-])[\w.~-]*([/\\][\w.@~-]+)*[/\\](?=[\w.])", "", line)
    return " ".join(re.sub(r"\b(0x[\da-f]+|(?=[a-f-]*\d)[\da-f-]{7,}\b|\d[\d.:,]*)", "#", line).split())


@cache
def _pattern(name: str) -> re.Pattern[str]:
    given = packs.load("signs")[name]
    return re.compile(given if isinstance(given, str) else "|".join(given), re.IGNORECASE)


@cache
def _filler() -> frozenset[str]:
    return frozenset(packs.load("signs")["filler"].split())
