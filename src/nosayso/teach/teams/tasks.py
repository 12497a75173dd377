"""A team's tasks, and who may do what to one."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Literal

import msgspec

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.redact import redact

ENDED = ("done", "cancelled")
MOST_ENDED = 200
MOST_STEPS = 50


class Refused(Problem):
    """The board does not allow this change as it now stands."""


class Step(msgspec.Struct):
    verb: str
    by: str
    note: str
    checkout: str
    """The branch and the commit that it was taken on."""
    at: str


class Task(msgspec.Struct):
    id: int
    title: str
    owner: str = ""
    after: list[int] = []
    status: Literal["open", "started", "blocked", "done", "cancelled"] = "open"
    offered_to: str = ""
    revision: int = 1
    steps: list[Step] = []


class Move(msgspec.Struct):
    verb: str
    task: int
    revision: int
    """That of the task, as the caller last read it."""
    by: str = ""
    note: str = ""
    to: str = ""
    checkout: str = ""


class Board(msgspec.Struct):
    format: int = state.FORMAT
    revision: int = 0
    last_id: int = 0
    tasks: list[Task] = []

    def task(self, number: int) -> Task:
        for task in self.tasks:
            if task.id == number:
                return task
        raise Problem(f"there is no task {number}. `nosayso team task list --all` shows them.")

    def add(self, title: str, owner: str, after: list[int]) -> Task:
        """A task can follow only those that are there before it, so there is never a cycle."""
        earlier = sorted({self.task(number).id for number in after})
        self.last_id += 1
        self.revision += 1
        self.tasks.append(Task(self.last_id, _kept(title), owner, earlier))
        return self.tasks[-1]

    def awaited(self, task: Task) -> list[int]:
        return [one.id for one in self.tasks if one.id in task.after and one.status not in ENDED] if task.after else []

    def move(self, move: Move) -> Task:
        task = self.task(move.task)
        if cause := self._obstacle(task, move):
            raise Refused(f"task {task.id} {cause}")
        match move.verb:
            case "start":
                task.owner, task.status = move.by, "started"
            case "block":
                task.status = "blocked"
            case "done":
                task.status = "done"
            case "cancel":
                task.status = "cancelled"
            case "accept":
                task.owner, task.status = move.by, "open"
        task.offered_to = move.to  # Any other step ends an offer.
        now = datetime.now(UTC).isoformat(timespec="seconds")
        task.steps = [*task.steps, Step(move.verb, move.by, _kept(move.note), move.checkout, now)][-MOST_STEPS:]
        task.revision += 1
        self.revision += 1
        ended = [one for one in self.tasks if one.status in ENDED]
        ended.sort(key=lambda one: (one is task, [step.at for step in one.steps[-1:]]))
        dropped = {one.id for one in ended[:-MOST_ENDED]}
        self.tasks = [one for one in self.tasks if one.id not in dropped]
        return task

    def _obstacle(self, task: Task, move: Move) -> str:
        if move.revision != task.revision:
            return f"is not at revision {move.revision}. Read it again: `nosayso team task show {task.id}`."
        if task.status in ENDED:
            return f"is {task.status}. Add a new task for further work."
        if move.verb in ("accept", "decline"):
            may = (task.offered_to,) if move.verb == "accept" else (task.offered_to, task.owner)
            if not task.offered_to:
                return "is not being handed off. Its owner can offer it with `nosayso team task handoff`."
            return "" if move.by in may else f"is offered to {task.offered_to}, who must answer."
        if move.verb == "cancel" and not move.by:
            return ""
        if move.by != task.owner and (task.owner or move.verb != "start"):
            return f"belongs to {task.owner}, who can hand it off." if task.owner else "has no owner. Start it first."
        if move.to == move.by:
            return f"belongs to {move.to} already."
        if move.verb in ("start", "done") and (awaited := self.awaited(task)):
            return f"waits for task {', '.join(map(str, awaited))}. Finish or cancel that first."
        return ""


def _kept(text: str) -> str:
    return redact(text.strip()).encode(errors="replace").decode()
