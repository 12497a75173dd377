"""The records of a project's flows, for all who read them: `flow` itself, the guard, the gate and the log.

A flow is one file of JSON lines. Each is sealed and names the one that it follows, so an edit or a gap shows, while
the lines that two branches have added can be merged by putting them one after the other.
"""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record, digest, from_json, to_json

FOLDER = ".nosayso/flow"
OPEN, ENDED = f"{FOLDER}/state", f"{FOLDER}/state/ended"
SUFFIX = ".jsonl"


class Flow(Record):
    file: str
    records: list[Json]
    """Each has a `kind` and a time, `at`. Those about a step have its `stage`, and its `task` if it is one.

    Records of different flows are compared by their `order`, which grows even when the clock goes back.
    """

    @property
    def start(self) -> Json:
        return self.records[0]

    @property
    def name(self) -> str:
        return str(self.start["name"])

    @property
    def last_order(self) -> int:
        return int(self.records[-1]["order"])

    def all(self, *kinds: str) -> list[Json]:
        return [record for record in self.records if record["kind"] in kinds]

    def last(self, *kinds: str) -> Json:
        return next((record for record in reversed(self.records) if record["kind"] in kinds), {})

    @property
    def status(self) -> str:
        """open, paused, finished or cancelled."""
        is_paused = self.last("paused", "resumed").get("kind") == "paused"
        return str(self.last("finished", "cancelled").get("kind", "paused" if is_paused else "open"))

    @property
    def has_ended(self) -> bool:
        return self.status in ("finished", "cancelled")

    @property
    def closed(self) -> set[tuple[str, str]]:
        return {step_of(record) for record in self.all("closed", "skipped")}

    @property
    def done_tasks(self) -> set[str]:
        """Those closed on evidence, and those that were ticked before the flow began."""
        return {task for _, task in self.closed if task} | set(self.start.get("ticked", ()))

    @property
    def plan(self) -> Json:
        """The checks and files of each task, as last accepted."""
        return next((record["plan"] for record in reversed(self.records) if "plan" in record), {})

    @property
    def questions(self) -> list[Json]:
        """Those that have no answer yet."""
        answered = {record["question"] for record in self.all("answered")}
        return [record for record in self.all("asked") if record["seal"] not in answered]

    @property
    def present(self) -> Json:
        """The record that began the step under way, if one is."""
        began = self.last("began")
        return {} if not began or step_of(began) in self.closed | set(map(step_of, self.questions)) else began

    @property
    def scope(self) -> list[str]:
        """What the step under way may write. Empty for anything."""
        present = self.present
        if not present.get("scope"):
            return []
        widened = (record for record in self.all("widened") if step_of(record) == step_of(present))
        return [*present["scope"], *(pattern for record in widened for pattern in record["scope"])]


def step_of(record: Json) -> tuple[str, str]:
    return record.get("stage", ""), record.get("task", "")


def task_key(description: str) -> str:
    """A task is known by its words, wherever it is moved to."""
    return " ".join(description.split())


def moment(record: Json) -> float:
    from datetime import datetime

    return datetime.fromisoformat(record["at"]).timestamp()


def seal(record: Json) -> str:
    return digest(to_json({key: value for key, value in record.items() if key != "seal"}))[:12]


def files(root: str, folder: str = OPEN) -> list[str]:
    path = os.path.join(root, *folder.split("/"))
    names = sorted(os.listdir(path)) if os.path.isdir(path) else []
    return [os.path.join(path, name) for name in names if name.endswith(SUFFIX)]


def salvage(file: str) -> tuple[Flow, str]:
    """The records before the first that is not sound, and what is wrong with that one."""
    records: dict[str, Json] = {}
    for number, line in enumerate((state.read(file) or b"").decode("utf-8-sig", "replace").split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = from_json(line)
            if record.get("format", state.FORMAT) != state.FORMAT:
                raise Problem(f"{file} has format {record['format']}, which this nosayso cannot read. Upgrade it.")
            follows = record["follows"] in records if "follows" in record else record["kind"] == "started"
            fault = "was edited" if record["seal"] != seal(record) else "" if follows else "follows a missing line"
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            fault = "is not a record"
        if fault:
            return Flow(file, list(records.values())), f"line {number} {fault}"
        records[record["seal"]] = record
    return Flow(file, list(records.values())), "" if records else "it is empty"


def read(file: str) -> Flow:
    flow, fault = salvage(file)
    if fault:
        raise Problem(f"{file}: {fault}. Put it back, or run `nosayso flow mend` to go on from the lines before.")
    return flow


def sound(root: str, folder: str = OPEN) -> list[Flow]:
    """For those who must go on whatever has become of one file."""
    flows = []
    for file in files(root, folder):
        try:
            flows.append(read(file))
        except (Problem, OSError):
            continue
    return flows


def is_damaged(root: str) -> bool:
    return len(sound(root)) < len(files(root))


def active(flows: list[Flow]) -> Flow | None:
    """A parent waits for its children, and a phase for the one before it. Of the rest, the one last worked on."""
    going = {flow.name: flow for flow in flows if not flow.has_ended}
    parents = {flow.start.get("parent") for flow in going.values()}
    ready = (f for f in going.values() if f.status == "open" and f.name not in parents)
    free = (flow for flow in ready if flow.start.get("after") not in going)
    return max(free, key=lambda flow: flow.last_order, default=None)
