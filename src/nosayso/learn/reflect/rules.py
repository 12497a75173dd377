"""Drafts the mechanical rule that would have stopped a mistake, and tries it on the history."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.lean import Json, Record
from nosayso.learn import rule_text
from nosayso.learn.history import Past
from nosayso.learn.reflect.lessons import Lesson
from nosayso.learn.reflect.story import pack
from nosayso.learn.rule_text import stopping

EXAMPLES = 3


class Replay(Record):
    """A drafted rule's backtest."""

    stopped: int
    ordinary: int
    """Those of the stopped calls that went well and drew no complaint."""
    calls: int
    sessions: int

    def __str__(self) -> str:
        among = f"{self.stopped:,} of {plural(self.calls, 'call')} in {plural(self.sessions, 'session')}"
        return f"would have stopped {among}, {self.ordinary or 'none'} of them ordinary work"


def draft(name: str, lesson: Lesson) -> str:
    """As TOML. Empty if no rule fits the lesson, or if the history's own examples disagree with it."""
    fields = _of_wrong_command(lesson) or _of_ban(lesson)
    # Once is enough only where the program itself says that it has no such option or task.
    if not fields or not (lesson.recurs or lesson.facts.get("fault") == "argument"):
        return ""
    text = rule_text.written(name, fields)
    try:
        rule_text.read(name, text)
    except Problem:
        return ""
    return text


def replays(
    drafts: Mapping[str, tuple[Lesson, str]], sessions: Sequence[Past], scans: Sequence[Json]
) -> dict[str, Replay]:
    """A deed that the person complained of is no ordinary work, although it succeeded."""

    def replay() -> Json:
        from nosayso.learn.backtest import backtest

        concerned = _concerned([lesson for lesson, _ in drafts.values()], sessions, scans)
        result = backtest({name: rule_text.read(name, text) for name, (_, text) in drafts.items()}, concerned)
        counts = {}
        for name, (lesson, _) in drafts.items():
            regretted = lesson.sessions if "ban" in lesson.facts else set()
            calls = {firing.place: firing for firing in result.trials[name].firings}.values()
            good = [firing for firing in calls if firing.succeeded and firing.session not in regretted]
            counts[name] = len(calls), len(good), sum(scan["calls"] for scan in scans), len(sessions)
        return counts

    inputs = [[text for _, text in drafts.values()], list(map(Past.stamp, sessions))]
    counts = packs.cached("reflect replays", [], replay, inputs) if drafts else {}
    return {name: Replay(*each) for name, each in counts.items()}


def _concerned(lessons: Sequence[Lesson], sessions: Sequence[Past], scans: Sequence[Json]) -> Sequence[Past]:
    """Those in which any of the rules could fire."""
    if not all(patterns := [_pattern(lesson) for lesson in lessons]):
        return sessions
    fits = re.compile("|".join(patterns)).search
    return [past for past, scan in zip(sessions, scans, strict=True) if any(map(fits, scan["ran"]))]


def _pattern(lesson: Lesson) -> str:
    facts = lesson.facts
    return str(pack("traps")[facts["trap"]]["command"] if "trap" in facts else facts.get("pattern", ""))


def _of_wrong_command(lesson: Lesson) -> Json:
    facts = lesson.facts
    if not facts.get("right"):
        return {}
    wrong, right = ([*dict.fromkeys(each.facts[key] for each in lesson.mistakes)] for key in ("wrong", "right"))
    return stopping("command", {"text": {"regex": _pattern(lesson)}}, lesson.advice, wrong[:EXAMPLES], right[:EXAMPLES])


def _of_ban(lesson: Lesson) -> Json:
    bans = [ban for each in lesson.mistakes if (ban := each.facts.get("ban"))]
    if not bans:
        return {}
    ban = max(bans, key=lambda each: len(each["name"]))
    deeds = [*dict.fromkeys(each["example"] for each in bans if each["when"] == ban["when"])]
    harmless = f"echo {ban['name']}" if ban["on"] == "command" else f"{ban['name']}-notes.txt"
    return stopping(ban["on"], ban["when"], f'The user has said: "{lesson.advice}"', deeds[:EXAMPLES], [harmless])
