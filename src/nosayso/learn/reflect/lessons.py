"""Groups the mistakes of all sessions, and ranks the groups by what they cost."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from nosayso.kernel import project
from nosayso.kernel.finding import plural
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.ledger import Ledger
from nosayso.learn.history import Past
from nosayso.learn.reflect.detectors import commands, overrides, pipes, repeats
from nosayso.learn.reflect.mistakes import Mistake
from nosayso.learn.reflect.story import pack


class Lesson(Record):
    kind: str
    title: str
    mistakes: Sequence[Mistake]
    """The latest first."""

    @property
    def tokens(self) -> int:
        return sum(each.tokens for each in self.mistakes)

    @property
    def dollars(self) -> float:
        return sum(each.dollars for each in self.mistakes)

    @property
    def sessions(self) -> set[str]:
        return {each.session for each in self.mistakes}

    @property
    def facts(self) -> Json:
        return self.mistakes[0].facts

    @property
    def recurs(self) -> bool:
        """Of a correction, the person's own word is enough."""
        return len(self.mistakes) > 1 or self.kind == repeats.KIND

    @property
    def extent(self) -> str:
        count = len(self.mistakes)
        return f"{count:,} times in {plural(len(self.sessions), 'session')}" if count > 1 else "once"

    @property
    def advice(self) -> str:
        """What an agent should be told. Empty if nothing follows from the mistake."""
        return str(self.facts.get("advice") or pack("advice").get(self.kind, "").format_map(self.facts).strip())


def lessons(sessions: Sequence[Past], scans: Sequence[Json], home: project.Project, since: float) -> list[Lesson]:
    found = [Mistake(**fields) for scan in scans for fields in scan["mistakes"]]
    recorded = list(_recorded(sessions, home, found))
    covered = {(overrides.KIND, each.session) for each in recorded}
    found = [each for each in found if (each.kind, each.session) not in covered] + recorded
    groups: dict[tuple[str, str], list[Mistake]] = {}
    for each in _settled(found, _by_project(sessions, scans)):
        if each.time >= since:
            groups.setdefault((each.kind, each.topic), []).append(each)
    ranked = [Lesson(*key, sorted(group, key=lambda each: -each.time)) for key, group in groups.items()]
    return sorted(ranked, key=lambda lesson: (-lesson.tokens, lesson.title))


def _settled(found: Iterable[Mistake], worked: Mapping[str, set[str]]) -> Iterator[Mistake]:
    """Some things are mistakes only if they recur, or if they never went well."""
    by_kind: dict[str, list[Mistake]] = defaultdict(list)
    for each in sorted(found, key=lambda each: each.time):
        by_kind[each.kind].append(each)
    yield from commands.settle(by_kind.pop(commands.KIND, []), worked)
    yield from pipes.settle(by_kind.pop(pipes.KIND, []))
    yield from repeats.settle(by_kind.pop(repeats.KIND, []))
    yield from (each for rest in by_kind.values() for each in rest)


def _by_project(sessions: Sequence[Past], scans: Sequence[Json]) -> dict[str, set[str]]:
    """For each session, the commands that have worked in its repository. A folder that is gone goes by its name."""
    folders = {past.cwd for past in sessions}
    names = {cwd: project.find(cwd).repository if os.path.isdir(cwd) else os.path.basename(cwd) for cwd in folders}
    worked: dict[str, set[str]] = defaultdict(set)
    for past, scan in zip(sessions, scans, strict=True):
        worked[names[past.cwd]].update(scan["worked"])
    return {past.id: worked[names[past.cwd]] for past in sessions}


def _recorded(sessions: Sequence[Past], home: project.Project, found: Sequence[Mistake]) -> Iterator[Mistake]:
    """What the ledgers know. Only a transcript can tell what it cost."""
    costs = {(each.session, each.facts["command"]): each for each in found if each.kind == overrides.KIND}
    for each in {home, *map(project.find, {past.cwd for past in sessions if past.cwd})}:
        for override in (one for ledger in Ledger.all_of(each) for one in overrides.in_ledger(ledger)):
            seen = costs.get((override.session, override.facts["command"]), override)
            yield override.replace(tokens=seen.tokens, dollars=seen.dollars)
