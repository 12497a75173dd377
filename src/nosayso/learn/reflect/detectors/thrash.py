"""Edits that go round in circles: back and forth, or one after another against a failure that stays the same."""

from __future__ import annotations

import os
from collections.abc import Iterator

from nosayso.conduct.signs import error_of
from nosayso.learn.reflect.story import Mistake, Step, Story, mistake, short

KIND = "thrash"
REVERSALS = 2
"""One edit taken back may be an experiment, or a line of debugging."""
PROOFS = ([False, True, False], [True, False])
"""Whether each run failed, when a fix is taken out to see a test fail and is then put back."""
ROUNDS = 3
REWRITES = 5


def find(story: Story) -> Iterator[Mistake]:
    for steps in story.stretches():
        for path in dict.fromkeys(path for step in steps if step.edited for path in step.event.paths):
            edits = [step for step in steps if step.edited and path in step.event.paths]
            found = _back_and_forth(edits, path, steps) or _in_vain(edits, steps) or _rewritten(edits, path)
            if found:
                (how, first, last), name = found, short(os.path.basename(path))
                wasted = [step for step in steps if first.index <= step.index <= last.index]
                yield mistake(KIND, f"Edits to {name} went in circles", f"{name} {how}", first, wasted, file=name)


def _back_and_forth(edits: list[Step], path: str, steps: list[Step]) -> tuple[str, Step, Step] | None:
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
        runs = [step.failed for step in steps if step.index > first.index and step.runs]
        if returns > REVERSALS or (returns == REVERSALS and runs[:3] not in PROOFS):
            return f"was changed back {returns} times", first, last
    return None


def _in_vain(edits: list[Step], steps: list[Step]) -> tuple[str, Step, Step] | None:
    rounds: dict[str, list[Step]] = {}
    edit = None
    for step in steps:
        edit = step if step in edits else edit
        if edit and step.commands and step.failed:
            rounds.setdefault(error_of(step.event.output), []).extend((edit, step))
            edit = None
    error, longest = max(rounds.items(), key=lambda item: len(item[1]), default=("", []))
    if not error or len(longest) < 2 * ROUNDS:
        return None
    how = (
        f"was edited {len(longest) // 2} times, and `{short(longest[-1].event.text, 50)}` failed the same way each time"
    )
    return how, longest[0], longest[-1]


def _rewritten(edits: list[Step], path: str) -> tuple[str, Step, Step] | None:
    """Each edit throws away lines that an earlier one wrote."""
    chains: dict[str, list[Step]] = {}
    longest: list[Step] = []
    for step in edits:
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
