"""Each step of a flow, with what closed it or what holds it up. Nothing here runs a check or writes a record."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from nosayso.flow import evidence
from nosayso.flow.run import Run
from nosayso.kernel.lean import Json, Record
from nosayso.work.flows import Flow, moment, step_of


class Progress(Record):
    stage: str
    task: str
    """Empty for the stage itself."""
    state: str
    """closed, stale, skipped, refused, asked, begun or open. Stale evidence is of a tree that has changed since."""
    time: float = 0
    record: Json | None = None
    """The last word on it. That of a closed step has the evidence: `checks`, `remarks`, `artifact`, `fingerprint`."""
    refusals: int = 0
    checks: Sequence[str] = ()
    """What a task has to pass."""


def steps(flow: Flow, tree: Json | None = None) -> Iterator[Progress]:
    """The stages, and then the tasks. Without the mark of the present `tree`, no evidence is stale."""
    asked, present, records = set(map(step_of, flow.questions)), step_of(flow.present), dict[str, list[Json]]()
    for record in flow.all("began", "refused", "asked", "closed", "skipped"):
        records.setdefault(record.get("task") or record["stage"], []).append(record)
    for stage, task in [*((name, "") for name in flow.start["stages"]), *(("", task) for task in flow.plan)]:
        own = records.get(task or stage, [])
        last, state = (own[-1], own[-1]["kind"]) if own else ({}, "closed" if task in flow.done_tasks else "open")
        if state == "closed" and tree and last.get("tree", tree) != tree:
            state = "stale"
        elif state in ("began", "asked") and step_of(last) not in asked:
            state = "begun" if step_of(last) == present and not flow.has_ended else "open"
        refusals, checks = sum(one["kind"] == "refused" for one in own), flow.plan[task]["checks"] if task else ()
        yield Progress(stage or last.get("stage", ""), task, state, moment(last) if last else 0, last, refusals, checks)


def present_tree(run: Run) -> Json | None:
    """The mark that the last evidence would have if it still held."""
    proved = [record["tree"] for record in run.flow.all("closed") if "tree" in record]
    return evidence.work(run, proved[-1]).mark if proved else None
