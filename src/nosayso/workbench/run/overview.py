"""The whole run at a glance: a track for each of the four lanes, with a column for each step or stretch of steps."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from msgspec import Struct

from nosayso.log.lanes import CAPABILITIES
from nosayso.log.story import Step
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

    def marks(indexes: Sequence[int]) -> list[Mark]:
        """Of the steps that share a column, the gravest is shown."""
        by_column: dict[int, dict[str, int]] = {}
        for at in indexes:
            by_column.setdefault(at * columns // len(story), {}).setdefault(TONES.get(story[at].status, "info"), at)
        found = [(column, *min(tones.items(), key=_gravity)) for column, tones in by_column.items()]
        return [Mark(c, tone, _about(story[at]), places[at][1].number, places[at][0]) for c, tone, at in found]

    lanes = {
        "trace": list(range(len(story))),
        "checkpoints": [at for at, step in enumerate(story) if step.seq in checkpoints],
        "capabilities": [at for at, step in enumerate(story) if step.kind in CAPABILITIES],
        "completion": [at for at, step in enumerate(story) if step.kind in ("check", "verdict")],
    }
    starts = marks([at for at, step in enumerate(story) if not at or step.kind == "prompt"])
    tracks, counts = {lane: marks(at) for lane, at in lanes.items()}, {lane: len(at) for lane, at in lanes.items()}
    return Overview(columns, tracks, counts, starts[:: len(starts) // MOST_LABELS + 1])


def _gravity(found: tuple[str, int]) -> int:
    return GRAVEST_FIRST.index(found[0])


def _about(step: Step) -> str:
    return f"{step.kind}: {step.text}"
