"""Finds entries that teach the same, and makes one of them. No sentence is lost, and no trust is gained by accident."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator, Sequence

from nosayso.kernel import frontmatter
from nosayso.kernel.lean import Json
from nosayso.memory.bundle import changed
from nosayso.memory.crossing import lineage
from nosayso.memory.entry import Entry, timestamp

ACTOR = "process:nosayso-curate"
_FILLER = {"a", "an", "the", "is", "are", "that", "it", "you", "we", "please", "always", "just", "really"}
TELLING_TITLE = 4
"""Words. Two entries may well both be called "Users"."""


def marks(entry: Entry) -> set[str]:
    """Two entries that share one of these say the same, but for letter case, punctuation and filler words."""
    said = _gist(f"{entry.title} {entry.description} {entry.body}")
    return lineage(entry) | ({said} if said else set())


def groups(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Those with a mark or a telling title in common. Each group keeps the order given."""
    leaders: dict[str, int] = {}
    found: dict[int, list[Entry]] = {}
    for number, entry in enumerate(entries):
        title = _gist(entry.text("title"))
        keys = marks(entry) | ({f"{entry.text('type')}: {title}"} if len(title.split()) >= TELLING_TITLE else set())
        leader = min((leaders[key] for key in keys if key in leaders), default=number)
        leaders.update(dict.fromkeys(keys - leaders.keys(), leader))
        found.setdefault(leader, []).append(entry)
    yield from found.values()


def merged(keeper: Entry, others: Sequence[Entry]) -> Entry:
    """One that has been verified is touched only if the others say more, and then its reviews lapse."""
    said, more = {_gist(text) for text in (keeper.title, *_paragraphs(keeper))}, []
    for paragraph in (paragraph for other in others for paragraph in _paragraphs(other)):
        if (gist := _gist(paragraph)) not in said:
            said.add(gist)
            more.append(paragraph)
    if not others or (keeper.reviews and not more):
        return keeper
    everyone = (keeper, *others)
    cited = [*(one for entry in everyone for one in entry.sources), *({"resource": other.urn} for other in others)]
    cited = [{"resource": keeper.origin}, *cited] if not keeper.sources else cited
    sources: dict[str, Json] = {}
    for source in cited:
        sources.setdefault(str(source["resource"]), source)
    tags = list(dict.fromkeys(tag for entry in everyone for tag in entry.tags))
    keeper = changed(keeper, {"tags": tags or None, "sources": list(sources.values())})
    if not more:
        return keeper
    values = changed(
        keeper, {"generated": {"by": ACTOR, "at": timestamp(time.time())}, "verified": None}
    ).document.values
    text = frontmatter.compose(values, "\n\n".join([keeper.body, *more]))
    return keeper.replace(document=frontmatter.parse(text, keeper.document.file))


def confirmed(entry: Entry) -> Entry:
    review = {"by": ACTOR, "at": timestamp(time.time()), "seal": entry.seal}
    return changed(entry, {"verified": [*entry.verified, review]})


def _paragraphs(entry: Entry) -> list[str]:
    """A fenced block stays whole."""
    found = re.findall(r"(?s)(?:```.*?```|[^\n]|\n(?!\s*\n))+", entry.body)
    return [text.strip() for text in (entry.description, *found) if text.strip()]


def _gist(text: str) -> str:
    """Signs stay, as `x < 3` is not `x > 3`."""
    return " ".join(word for word in re.findall(r"\w+|[<>=+]|!=|(?<!\w)-+", text.casefold()) if word not in _FILLER)
