"""Each run in a line, and all of a working tree's, kept up to date by reading only what was appended."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from os.path import commonprefix

from msgspec import Struct, structs

from nosayso.kernel import clock
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.parallel import Pace
from nosayso.kernel.project import Project
from nosayso.log import entries, stamps
from nosayso.log.entries import Entry
from nosayso.work import undone

ABOUT_KEPT = 400
QUIET = 600
"""Seconds after which an agent that never ended its turn is taken to be gone."""
_BY_HAND = {"undo": "undo of {}", "pause": "pause: {}"}
_REPORTED = ("id", "agent", "started", "ended", "prompts", "calls", "blocks", "outcome", "about")


class Summary(Struct, gc=False):
    id: str
    folder: str
    agent: str = ""
    started: float = 0
    ended: float = 0
    prompts: int = 0
    calls: int = 0
    blocks: int = 0
    outcome: str = ""
    """Of the last stop that was judged; empty if none was."""
    about: str = ""
    verdict: str = ""
    """What was said of that stop."""
    judged: float = 0
    """When."""
    owed: tuple[str, ...] = ()
    """The checks whose later pass would settle it."""
    was_sent_back: bool = False
    wrote_since: tuple[float, ...] = ()
    """When a file tool was used after the last stop."""
    is_undone: bool = False
    """`undo` has taken its latest work back."""
    in_turn: bool = False
    """The agent has not stopped since it was last prompted or sent back."""
    rules: frozenset[str] = frozenset()
    """Those that have fired."""
    allowed: tuple[str, ...] = ()
    """The stopped calls that the person let through."""
    offset: int = 0

    def fields(self) -> Json:
        return {name: getattr(self, name) for name in _REPORTED} | ({"outcome": "undone"} if self.is_undone else {})

    @property
    def standing(self) -> str:
        """working, blocked, passed, failed, unchecked or undone; empty if there has been nothing to judge."""
        if self.in_turn and clock.age(self.ended) < QUIET:
            return "working"
        if self.is_undone:
            return "undone"
        return "blocked" if self.was_sent_back else "unchecked" if self.wrote_since else self.outcome

    def after(self, added: Iterable[Entry], offset: int) -> Summary:
        run = structs.replace(self, offset=offset)
        for entry in added:
            run.agent, run.started, run.ended = run.agent or entry.agent, run.started or entry.time, entry.time
            if entry.kind == "call":
                run.calls += 1
                run.wrote_since += (entry.time,) * (entry.action == "write")
            elif entry.kind == "verdict":
                run._judged(entry)
            elif entry.kind != "result":
                run._heard(entry)
        with suppress(Problem, OSError):  # The run is then shown as it ended.
            run.is_undone = undone.settles(Ledger(run.folder), *run.wrote_since or [run.judged])
        return run

    def _heard(self, entry: Entry) -> None:
        if entry.kind == "prompt":
            self.prompts, self.in_turn = self.prompts + entry.human, True
        elif entry.kind in ("stop", "interrupt", "end") and not entry.actor:
            self.in_turn = False
            if entry.kind == "stop":  # It gets no verdict if there is nothing to say.
                self.wrote_since, self.was_sent_back = (), False
        elif entry.kind == "judged" and not entry.actor:
            self.outcome, self.verdict, self.judged = entry.outcome, _words(entry.receipt), entry.time
            self.owed = entry.owed
        elif entry.kind == "allow":
            self.allowed += (entry.of,)
        if not self.about and (entry.human or entry.kind in ("pause", "undo", "review")):
            self.about = _BY_HAND.get(entry.kind, "{}").format(entry.text[:ABOUT_KEPT]).rstrip(": ")
            self.about = self.about or _words(entry.receipt)

    def _judged(self, entry: Entry) -> None:
        self.blocks += entry.blocked
        self.rules |= {found.rule for found in entry.findings}
        if entry.on == "stop" and not entry.actor:
            reasons = (found.message for found in entry.findings if found.action == "stop" or not entry.blocked)
            self.verdict = _words(entry.receipt) or next(reasons, "")[:ABOUT_KEPT]
            self.outcome, self.judged = entry.outcome, entry.time
            self.was_sent_back = self.in_turn = entry.blocked


def _words(receipt: str) -> str:
    """Without our name and the outcome."""
    return receipt.split(" ", 2)[-1].removeprefix("unchecked: ")[:ABOUT_KEPT]


def summarise(ledger: Ledger, earlier: Summary | None = None) -> Summary:
    earlier = earlier or Summary(ledger.name, ledger.folder)
    return earlier.after(*entries.read(ledger, earlier.offset))


class Index:
    """For a process that lasts. Any thread may use it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.known: list[Summary] = []
        """As `runs` last found them."""
        self.version = 0
        self._stamps: dict[str, tuple[float, int]] = {}
        self._undone = 0
        self._faults: dict[str, tuple[tuple[float, int], list[str]]] = {}
        self._lock = threading.Lock()

    @staticmethod
    @cache
    def of(project: Project) -> Index:
        return Index(project)

    def runs(self) -> list[Summary]:
        """The latest first."""
        with self._lock:
            undos, now = undone.stamp(self.project), stamps(self.project)
            if (undos, now) != (self._undone, self._stamps):
                known = {run.folder: run if undos == self._undone else run.after((), run.offset) for run in self.known}
                self.known = [self._current(folder, stamp, known.get(folder)) for folder, stamp in now.items()]
                self._undone, self._stamps, self.version = undos, now, self.version + 1
            return self.known

    def short(self, run: str) -> str:
        return short(run, (other.id for other in self.known))

    def damage(self, pace: Pace = iter) -> dict[str, list[str]]:
        """By folder, what is wrong with the known runs' chains. It is slow, so each is verified once a change."""
        found = {}
        for folder, stamp in pace(self._stamps.items()):
            if folder not in self._faults or self._faults[folder][0] != stamp:
                self._faults[folder] = stamp, faults_of(Ledger(folder))
            if faults := self._faults[folder][1]:
                found[folder] = faults
        return found

    def _current(self, folder: str, stamp: tuple[float, int], earlier: Summary | None) -> Summary:
        if earlier and self._stamps[folder] == stamp:
            return earlier
        has_grown = earlier and self._stamps[folder][1] < stamp[1]
        return summarise(Ledger(folder), earlier if has_grown else None)


def short(run: str, every: Iterable[str]) -> str:
    """As much of an id as names one run, and no less than 8 characters. Some agents' ids begin with the time."""
    rivals = [other for other in every if other.startswith(run[:8]) and other != run]
    return run[: max((len(commonprefix([run, other])) + 1 for other in rivals), default=8)]  # noqa: RUF071


def faults_of(ledger: Ledger) -> list[str]:
    try:
        return ledger.verify()
    except OSError as error:
        return [f"it cannot be read ({error.strerror})"]
