"""A run's steps, cut into turns and pages, and gathered into what belongs together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from msgspec import Struct

from nosayso.kernel import clock
from nosayso.kernel.prune import DAY, SNAPSHOT_DAYS
from nosayso.log.entries import Entry
from nosayso.log.story import Step
from nosayso.workbench.run.changes import Changes
from nosayso.workbench.run.evidence import Judgement, judgement

PAGE_STEPS, PAGE_TURNS = 300, 10
JUDGING = ("judged", "checked", "verdict", "review")
"""The kinds of record that hold evidence or findings."""
EVIDENCE = ("claim", "check", "picture")
OF_THE_GATE = (*EVIDENCE, "verdict", "review")


class Part(Struct):
    """A turn, or as much of a long one as fits on a page."""

    number: int
    whole: list[Step]
    start: int
    end: int
    next_began: float | None

    @property
    def steps(self) -> list[Step]:
        return self.whole[self.start : self.end]


class Block(Struct):
    """Steps in a row, or one closing message, or one judgement."""

    steps: list[Step]
    judgement: Judgement | None = None


class Turn(Struct):
    number: int
    prompt: str
    began: float
    ended: float
    next_began: float | None
    outcome: str
    blocks: list[Block]
    is_start: bool
    is_end: bool
    wrote: bool
    changes: Changes | None = None

    @property
    def is_pruned(self) -> bool:
        return clock.age(self.ended) > SNAPSHOT_DAYS * DAY


def paged(story: Sequence[Step]) -> list[list[Part]]:
    pages: list[list[Part]] = [[]]
    room = PAGE_STEPS
    for part in _parts(story):
        if part.end - part.start > room or len(pages[-1]) == PAGE_TURNS:
            pages.append([])
            room = PAGE_STEPS
        pages[-1].append(part)
        room -= part.end - part.start
    return pages


def _parts(story: Sequence[Step]) -> Iterator[Part]:
    starts = [at for at, step in enumerate(story) if not at or (step.kind == "prompt" and not step.actor)]
    has_preface = len(starts) > 1 and story[0].kind != "prompt"  # Such as what a session was told at its start.
    for number, (start, end) in enumerate(pairwise([*starts, len(story)]), 0 if has_preface else 1):
        whole, next_began = list(story[start:end]), story[end].time if end < len(story) else None
        # Counted from the end, so that the closing message, its evidence and the verdict stay together.
        cuts = [0, *range(len(whole), 0, -PAGE_STEPS)[::-1]]
        yield from (Part(number, whole, first, last, next_began) for first, last in pairwise(cuts))


def set_out(part: Part, entries: Mapping[int, Entry]) -> Turn:
    first, last = part.whole[0], part.whole[-1]
    has_prompt = first.kind == "prompt"
    stops = [s.status for s in part.whole if s.kind == "verdict" and not s.actor and entries[s.seq].on == "stop"]
    return Turn(
        part.number,
        first.text if has_prompt else "",
        first.time,
        last.time,
        part.next_began,
        stops[-1] if stops else "",
        list(_blocks(part.steps[has_prompt and not part.start :], entries)),
        is_start=not part.start,
        is_end=part.end == len(part.whole),
        wrote=any(_tells_of_a_change(step, entries) for step in part.whole),
    )


def _tells_of_a_change(step: Step, entries: Mapping[int, Entry]) -> bool:
    return (
        bool(entries[step.seq].files) if step.kind in EVIDENCE else (step.kind, step.status) == ("write", "completed")
    )


def _blocks(steps: Sequence[Step], entries: Mapping[int, Entry]) -> Iterator[Block]:
    for (is_gates, _), group in groupby(
        steps, lambda step: (step.kind in OF_THE_GATE, step.kind == "said" and step.seq)
    ):
        if not is_gates:
            yield Block(list(group))
            continue
        records = {step.seq: step for step in group}
        while records:
            step = records.pop(seq := next(iter(records)))
            judged, verdict = (entries[seq], None) if step.kind in EVIDENCE else (None, entries[seq])
            following = entries.get(next(iter(records), 0))
            if judged and following and (following.kind, following.actor) == ("verdict", judged.actor):
                verdict = entries[records.pop(following.seq).seq]
            yield Block([step], judgement(judged, verdict))
