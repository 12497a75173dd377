"""The whole run at a glance: a track for each of the four lanes, with a column for each step or stretch of steps."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import groupby

from msgspec import Struct

from nosayso.log.lanes import CAPABILITIES
from nosayso.workbench.run.turns import Part

MOST_COLUMNS, MOST_LABELS = 96, 12
TONES = dict.fromkeys(("failed", "blocked", "denied", "false"), "bad")
TONES |= dict.fromkeys(("unchecked", "unproven", "stale"), "warn") | {"passed": "good"}
GRAVEST_FIRST = ("bad", "warn", "good", "info")


class Mark(Struct):
    column: int
    tone: str
    about: str
    turn: int
    page: int


class Overview(Struct):
    columns: int
    tracks: dict[str, list[Mark]]
    counts: dict[str, int]
    turns: list[Mark]
    """Where some of them begin."""


def of(pages: Sequence[Sequence[Part]], checkpoints: Collection[int]) -> Overview:
    parts = [(number, part) for number, page in enumerate(pages, 1) for part in page]
    story = [step for _, part in parts for step in part.steps]
    places = [place for place in parts for _ in range(place[1].end - place[1].start)]
    columns = min(len(story), MOST_COLUMNS)

    def marks(indexes: Sequence[int], shows_gravest: bool = False) -> list[Mark]:
        """Of the steps that share a column, one of the commonest tone is shown, or else of the gravest."""
        found = []
        for column, sharing in groupby(indexes, lambda at: at * columns // len(story)):
            by_tone: dict[str, list[int]] = {tone: [] for tone in GRAVEST_FIRST}
            for at in sharing:
                by_tone[TONES.get(story[at].status, "info")].append(at)
            tone, (at, *_) = max(by_tone.items(), key=lambda pair: bool(pair[1]) if shows_gravest else len(pair[1]))
            page, part = places[at]
            found.append(Mark(column, tone, f"{story[at].kind}: {story[at].text}", part.number, page))
        return found

    lanes = {
        "trace": list(range(len(story))),
        "checkpoints": [at for at, step in enumerate(story) if step.seq in checkpoints],
        "capabilities": [at for at, step in enumerate(story) if step.kind in CAPABILITIES],
        "completion": [at for at, step in enumerate(story) if step.kind in ("check", "verdict")],
    }
    starts = marks([at for at, step in enumerate(story) if not at or step.kind == "prompt"])
    tracks = {lane: marks(indexes, shows_gravest=lane == "completion") for lane, indexes in lanes.items()}
    counts = {lane: len(indexes) for lane, indexes in lanes.items()}
    return Overview(columns, tracks, counts, starts[:: len(starts) // MOST_LABELS + 1])
