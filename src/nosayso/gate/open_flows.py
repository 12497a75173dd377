"""What a stop has to say of a flow: that it is not finished, and which boxes an agent ticked without `flow next`."""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.gate.turn import Turn
from nosayso.kernel.finding import one_line
from nosayso.kernel.rule import Fact
from nosayso.work import flows


def flow_facts(turn: Turn) -> Iterator[Fact]:
    every = flows.sound(turn.workspace.project.root) if turn.agent and turn.changes else []
    for flow in (flow for flow in every if not flow.has_ended):
        stage = next((stage for stage in flow.start["stages"] if (stage, "") not in flow.closed), "finish")
        yield Fact("flow", {"name": flow.name, "stage": stage, "active": flow is flows.active(every)})
        yield from _by_hand(turn, flow)


def _by_hand(turn: Turn, flow: flows.Flow) -> Iterator[Fact]:
    """Only the agent's own changes are looked at, so a tick that was there before them is somebody else's."""
    for change in turn.changes:
        path = turn.local(change.path)
        if not _lists_tasks(path, flow.start["place"]):
            continue
        excused = _ticked(turn, change.before).keys() | flow.done_tasks
        for task, line in _ticked(turn, change.after).items():
            if task not in excused:
                values = {"task": one_line(task, 80), "path": path, "line": line}
                yield Fact("tick", values | {"shared": change.path in turn.shared}, keys=(f"tick {task}",))


def _lists_tasks(path: str, place: str) -> bool:
    return path == place or (path.startswith(f"{place}/") and "task" in path.removeprefix(place).lower())


def _ticked(turn: Turn, entry: str) -> dict[str, int]:
    from nosayso.spec.tasks import boxes

    text = turn.contents.get(entry, b"").decode(errors="surrogateescape")
    return {flows.task_key(box.description): box.line for box in boxes(text, "") if box.done}
