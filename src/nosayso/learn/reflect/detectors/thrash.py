"""Edits that go round in circles: back and forth, or one after another against a failure that stays the same."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from operator import not_

from nosayso.conduct.signs import error_of
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.quoting import cited, short
from nosayso.learn.reflect.story import Step, Story, pack

KIND = "thrash"
ROUNDS = 3
REWRITES = 5


def find(story: Story) -> Iterator[Mistake]:
    """Within a turn. Across turns the person steers, so only text that went back and forth many times counts."""
    told = set()
    for steps in story.stretches():
        for path, edits in _by_file(steps):
            if found := _back_and_forth(edits, path, steps) or _in_vain(edits, steps) or _rewritten(edits, path):
                told.add(path)
                yield _mistake(path, steps, *found)
    for path, edits in _by_file(story.steps):
        if path not in told and (found := _back_and_forth(edits, path, ())):
            yield _mistake(path, edits, *found)


def _by_file(steps: Sequence[Step]) -> list[tuple[str, list[Step]]]:
    edits: dict[str, list[Step]] = {}
    for step in steps:
        for path in step.event.paths if step.edited else ():
            edits.setdefault(path, []).append(step)
    return [(path, own) for path, own in edits.items() if own[1:]]


def _mistake(path: str, steps: Sequence[Step], how: str, first: Step, last: Step) -> Mistake:
    name, wasted = short(os.path.basename(path)), [step for step in steps if first.index <= step.index <= last.index]
    return mistake(KIND, f"Edits to {name} went in circles", f"{name} {how}", first, wasted, file=name)


def _back_and_forth(edits: list[Step], path: str, turn: Sequence[Step]) -> tuple[str, Step, Step] | None:
    """Follows each piece of text through the edits that replace it."""
    trails: dict[str, list[tuple[str, Step]]] = {}
    whole = ""
    for step in edits:
        for edit in (edit for edit in step.event.edits if edit.path == path):
            old = whole if edit.how == "replace" else edit.removed
            if old != edit.added:
                trails[edit.added] = [*trails.pop(old, [(old, step)]), (edit.added, step)]
            whole = edit.added if edit.how == "replace" else ""
    for trail in trails.values():
        returns, first, last = len(trail) - len(dict(trail)), trail[0][1], trail[-1][1]
        is_all = returns == 1 and len(trail) > len(edits) and trail[0][0] == trail[-1][0]  # The file is as it was.
        if returns > 2 or (turn and (returns == 2 or is_all) and not _is_experiment(trail, turn)):
            return (
                "was edited, and then put back as it was" if is_all else f"was changed back {returns} times",
                first,
                last,
            )
    return None


def _is_experiment(trail: list[tuple[str, Step]], steps: Sequence[Step]) -> bool:
    """Lines are added to debug, or a fix is taken out to see a test fail."""
    (before, first), (tried, _), (_, last) = trail[0], trail[-2], trail[-1]
    during = [step for step in steps if first.index - 2 <= step.index <= last.index]
    if any(re.search(pack("replies")["experiment"], step.said) for step in during):
        return True
    runs = list(dropwhile(not_, (step.failed for step in steps if step.index > first.index and step.runs)))
    only_adds = _lines(before) <= _lines(tried) or _lines(tried) <= _lines(before)
    return runs[:2] == [True, False] or (len(trail) == 3 and only_adds)


def _in_vain(edits: list[Step], steps: list[Step]) -> tuple[str, Step, Step] | None:
    rounds: dict[str, list[Step]] = {}
    edit = None
    for step in steps if len(edits) >= ROUNDS else ():
        edit = step if step in edits else edit
        if edit and step.commands and step.failed:
            rounds.setdefault(error_of(step.event.output), []).extend((edit, step))
            edit = None
    error, longest = max(rounds.items(), key=lambda item: len(item[1]), default=("", []))
    if not error or len(longest) < 2 * ROUNDS:
        return None
    how = f"was edited {len(longest) // 2} times, and {cited(longest[-1].event.text)} failed the same way each time"
    return how, longest[0], longest[-1]


def _rewritten(edits: list[Step], path: str) -> tuple[str, Step, Step] | None:
    """Each edit throws away lines that an earlier one wrote."""
    chains: dict[str, list[Step]] = {}
    longest: list[Step] = []
    for step in edits if len(edits) >= REWRITES else ():
        for edit in (edit for edit in step.event.edits if edit.path == path):
            old, new = _lines(edit.removed), _lines(edit.added)
            gone = set(chains) - new if edit.how == "replace" else old - new
            chain = [*max((chains.pop(line, []) for line in gone), key=len, default=[]), step]
            chains |= dict.fromkeys(new - old, chain)
            longest = max(longest, chain, key=len)
    if len(longest) < REWRITES:
        return None
    return f"had the same lines rewritten {len(longest)} times in one turn", longest[0], longest[-1]


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines() if any(map(str.isalnum, line))}
