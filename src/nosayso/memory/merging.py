"""Finds entries that teach the same, and makes one of them. No sentence is lost, and no trust is gained by accident."""

from __future__ import annotations

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from heapq import nsmallest
from itertools import combinations, groupby

from nosayso.kernel import fences, frontmatter
from nosayso.kernel.lean import Json
from nosayso.memory.bundle import changed
from nosayso.memory.crossing import lineage
from nosayso.memory.entry import Entry, timestamp
from nosayso.memory.terms import related, words

ACTOR = "process:nosayso-curate"
_FILLER = {"a", "an", "the", "is", "are", "that", "it", "you", "we", "please", "always", "just", "really"}
MOST_ASKED, ALIKE, RARE = 20, 0.2, 10
"""Pairs; the share of its words that a pair has in common; and in how many entries a word may be to pair them."""
TELLING_TITLE = 4
"""Words. Two entries may well both be called "Users"."""
NEAR, LEAST_WORDS, MOST_WORDS = 0.8, 5, 400
"""The share of their words that near twins have in common, and the lengths at which they are looked for."""
RAREST, MOST_RIVALS = 4, 10
_PIVOT = re.compile(
    r"(?i)(\b(?:no|not|never|cannot|without|avoid|only|unless|until|except|must|may|before|after|on|off|up|down|above"
    r"|below|more|less|\d+|(?<!['\u2019])[b-hj-z])\b|n['\u2019]t\b|[<>=+]|!=|(?<!\w)-+\w*|`[^`\n]+`)"
)
"""What a search can do without, and yet turns a lesson into another."""


def marks(entry: Entry) -> set[str]:
    """Two entries that share one of these say the same, but for letter case, punctuation and filler words."""
    said = _gist(f"{entry.title} {entry.description} {entry.body}")
    return lineage(entry) | ({said} if said else set())


def groups(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Those with a mark or a telling title in common, or nearly the same words. Each group keeps the order given."""
    worded = [(entry, _wording(f"{entry.title} {entry.description} {entry.body}")) for entry in entries]
    counts = Counter(word for _, wording in worded for word in set(wording))
    leaders: dict[str, int] = {}
    holders: defaultdict[str, list[int]] = defaultdict(list)
    found: dict[int, list[Entry]] = {}
    for number, (entry, wording) in enumerate(worded):
        title = _gist(entry.text("title"))
        keys = marks(entry) | ({f"{entry.text('type')}: {title}"} if len(title.split()) >= TELLING_TITLE else set())
        # Near twins have one of their rarest shared words in common, so not every pair need be compared.
        rarest = sorted({word for word in wording if counts[word] > 1}, key=lambda word: (counts[word], word))[:RAREST]
        rivals = {rival for word in rarest for rival in holders[word][-MOST_RIVALS:]}
        twins = [leaders[key] for key in keys if key in leaders]
        leader = min(twins or (rival for rival in rivals if _is_near(wording, worded[rival][1])), default=number)
        leaders.update(dict.fromkeys(keys - leaders.keys(), leader))
        for word in rarest if leader == number else ():
            holders[word].append(number)
        found.setdefault(leader, []).append(entry)
    yield from found.values()


def joined(found: list[list[Entry]], is_same: Callable[[Entry, Entry], bool]) -> list[list[Entry]]:
    """Joins the groups that `is_same` takes for one. It is asked only about the few that have most words in common."""
    used = [set(_wording(f"{group[0].title} {group[0].description} {group[0].body}")) for group in found]
    holders: dict[str, list[int]] = {}
    for number, word in ((number, word) for number, own in enumerate(used) for word in own):
        holders.setdefault(word, []).append(number)
    pairs = {pair for numbers in holders.values() if len(numbers) <= RARE for pair in combinations(numbers, 2)}
    shares = ((-len(used[a] & used[b]) / len(used[a] | used[b]), a, b) for a, b in pairs)
    for share, first, second in nsmallest(MOST_ASKED, shares):
        if -share >= ALIKE and found[first] and found[second] and is_same(found[first][0], found[second][0]):
            found[first], found[second] = found[first] + found[second], []
    return list(filter(None, found))


def merged(keeper: Entry, others: Sequence[Entry]) -> Entry:
    """One that has been verified is touched only if the others say more, and then its reviews lapse."""
    said, more = {_gist(text): _wording(text) for text in _paragraphs(keeper)}, []
    for paragraph in (paragraph for other in others for paragraph in _paragraphs(other)):
        gist, wording = _gist(paragraph), _wording(paragraph)
        if gist not in said and not any(len(wording) <= len(old) and _is_near(wording, old) for old in said.values()):
            said[gist] = wording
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
    generated = {"by": ACTOR, "at": timestamp(time.time())}
    values = changed(keeper, {"generated": generated, "verified": None}).document.values
    text = frontmatter.compose(values, "\n\n".join([keeper.body, *more]))
    return keeper.replace(document=frontmatter.parse(text, keeper.document.file))


def confirmed(entry: Entry) -> Entry:
    review = {"by": ACTOR, "at": timestamp(time.time()), "seal": entry.seal}
    return changed(entry, {"verified": [*entry.verified, review]})


def _paragraphs(entry: Entry) -> list[str]:
    """A fenced block stays whole."""
    lines = entry.body.split("\n")
    labelled = zip(lines, fences.labels(lines), strict=True)
    runs = groupby(labelled, lambda row: row[1] is not None or bool(row[0].strip()))
    found = ["\n".join(line for line, _ in run) for _, run in runs]
    title = "" if entry.title.endswith("…") else entry.text("title")  # One that was cut short is in the body too.
    return [text.strip() for text in (title, entry.description, *found) if text.strip()]


def _gist(text: str) -> str:
    """Signs stay, as `x < 3` is not `x > 3`."""
    return " ".join(word for word in re.findall(r"\w+|[<>=+]|!=|(?<!\w)-+", text.casefold()) if word not in _FILLER)


def _wording(text: str) -> list[str]:
    """The stems that carry meaning, in order. A pivot stays as it is, behind a `!`."""
    wording = []
    for at, piece in enumerate(_PIVOT.split(text)):
        wording += [f"!{piece.lower()}"] if at % 2 else [whole for whole, *_ in words(piece)]
    return wording


def _is_near(these: list[str], those: list[str]) -> bool:
    """A few words may be added, or give way to a synonym. None may move, nor give way to another: uv is not pip."""
    lengths = len(these), len(those)
    if not LEAST_WORDS <= min(lengths) <= MOST_WORDS or 2 * len({*these} & {*those}) < len({*these, *those}):
        return False
    matcher = SequenceMatcher(None, these, those, autojunk=False)
    changes = [(these[a:b], those[c:d]) for how, a, b, c, d in matcher.get_opcodes() if how != "equal"]
    lost, gained = ({word for change in changes for word in change[side]} for side in (0, 1))
    swaps = [(old, new) for old, new in changes if old and new]
    return (
        matcher.ratio() >= NEAR
        and lost.isdisjoint(gained)
        and not any(word.startswith("!") for word in lost | gained)
        and all(any(set(new) & set(related(word, "alike")) for word in old) for old, new in swaps)
    )
