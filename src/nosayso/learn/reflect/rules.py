"""Drafts the mechanical rule that would have stopped a mistake, and tries it on the history."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping, Sequence

import tomlkit

from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.rule import Rule
from nosayso.kernel.rulebook import read_rule
from nosayso.kernel.table import Table
from nosayso.learn.history import Past
from nosayso.learn.reflect.lessons import Lesson
from nosayso.learn.reflect.story import pack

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
    table = tomlkit.table()
    for key, value in fields.items():
        table[key] = _written(value)
    text = tomlkit.dumps({"rules": {name: table}})
    try:
        _read(name, text)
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
        result = backtest({name: _read(name, text) for name, (_, text) in drafts.items()}, concerned)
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
    return _rule("command", {"text": {"regex": _pattern(lesson)}}, lesson.advice, wrong[:EXAMPLES], right[:EXAMPLES])


def _of_ban(lesson: Lesson) -> Json:
    bans = [ban for each in lesson.mistakes if (ban := each.facts.get("ban"))]
    if not bans:
        return {}
    ban = max(bans, key=lambda each: len(each["name"]))
    deeds = [*dict.fromkeys(each["example"] for each in bans if each["when"] == ban["when"])]
    harmless = f"echo {ban['name']}" if ban["on"] == "command" else f"{ban['name']}-notes.txt"
    return _rule(ban["on"], ban["when"], f'The user has said: "{lesson.advice}"', deeds[:EXAMPLES], [harmless])


def _rule(on: str, when: Json, message: str, matches: list[str], passes: list[str]) -> Json:
    message = message.replace("{", "{{").replace("}", "}}")
    return {"on": on, "when": when, "action": "stop", "message": message, "matches": matches, "passes": passes}


def _written(value: object) -> object:
    """As a person would write it: conditions on one line, and patterns without doubled backslashes."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _written(item) for key, item in value.items()})
        return table
    is_literal = isinstance(value, str) and "'" not in value and ("\\" in value or '"' in value)
    return tomlkit.string(str(value), literal=True) if is_literal else value


def _read(name: str, text: str) -> tuple[str, Rule]:
    return read_rule(name, Table("", tomllib.loads(text)["rules"][name]), packs.load("facts"))
