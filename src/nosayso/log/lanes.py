"""The four lanes of evidence, each with its file and its marker. Each line points at the record behind it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import UTC, datetime

from nosayso.kernel.lean import Json, Record
from nosayso.log.story import Step

TRACE_STEPS = {
    "prompt": "user_intent",
    "claim": "eval",
    "check": "eval",
    "verdict": "gate",
    "said": "report",
    "pause": "pause",
}
CAPABILITIES = {"shell": "shell", "read": "file_read", "mcp": "mcp", "skill": "skill", "subagent": "subagent"}
UNDONE = ("denied", "started", "stale", "unchecked")
# The steps that show a phase to have happened, and what to say when there is none.
PHASES: dict[str, tuple[tuple[str, ...], str]] = {
    "route": ((), "no route was chosen"),
    "plan": (("plan",), "the agent made no plan"),
    "review": (("review",), "no review was held, or the work has changed since"),
    "dispatch": (("subagent", "skill"), "no subagent or skill was used"),
    "execute": (("write", "shell", "mcp"), "nothing was run or written"),
    "report": (("said",), "the agent gave no closing message"),
}


class Lane(Record):
    name: str
    file: str
    marker: str
    """Empty while the lane has nothing to vouch for."""
    records: Sequence[Json]


def lanes(run: str, story: Sequence[Step], postflight: str = "") -> list[Lane]:
    def entry(step: Step, /, **fields: str) -> Json:
        timestamp = datetime.fromtimestamp(step.time, UTC).isoformat(timespec="seconds")
        return {"task_id": run, "run_id": run, "timestamp": timestamp, "evidence": f"ledger record {step.seq}"} | fields

    trace = [entry(s, step=TRACE_STEPS.get(s.kind, "execution"), status=s.status, note=s.text) for s in story]
    used = [step for step in story if step.kind in CAPABILITIES]
    capabilities = [entry(s, kind=CAPABILITIES[s.kind], id=s.tool, purpose=s.text, status=s.status) for s in used]
    phases = [
        entry(step, phase=phase, status="completed", note=step.text, skip_reason="")
        if step
        else entry(story[-1], phase=phase, status="skipped", note="", evidence="", skip_reason=PHASES[phase][1])
        for phase, step in (checkpoints(story).items() if story else ())
    ]
    end = completion(story, postflight)
    return [
        Lane("trace", "step-events.ndjson", "TRACE_OK" if trace else "", trace),
        Lane("checkpoints", "phases.ndjson", "CHECKPOINT_OK" if phases else "", phases),
        Lane("capabilities", "capability-events.ndjson", "CAPABILITY_OK" if capabilities else "", capabilities),
        Lane("completion", "postflight.md", "" if end["reason"] else "SYNC_OK", [end]),
    ]


def checkpoints(story: Sequence[Step]) -> dict[str, Step | None]:
    """For each phase, the last step that shows it to have happened. A flow's stage goes before any other."""
    last = {step.kind: step for step in story if step.status not in UNDONE}
    stages = {step.tool: step for step in story if step.kind == "flow" and step.status == "completed"}
    shown = {phase: [last[kind] for kind in kinds if kind in last] for phase, (kinds, _) in PHASES.items()}
    return {phase: stages.get(phase) or max(shown[phase], key=lambda s: s.seq, default=None) for phase in PHASES}


def content(lane: Lane) -> str:
    """What the lane's file holds."""
    if lane.file.endswith(".ndjson"):
        return "".join(json.dumps(record) + "\n" for record in lane.records)
    reason, output = (
        lane.records[0]["reason"],
        "".join(f"    {line}\n" for line in lane.records[0]["output"].splitlines()),
    )
    status = f"Status: pending\nReason: {reason}" if reason else f"Status: {lane.marker}"
    head = f"# Postflight\n\nHook: nosayso gate\nExit Code: {int(bool(reason))}"
    return f"{head}\n\n## Stdout\n\n{output}\n## Stderr\n\n{status}\n"


def _unsynced(story: Sequence[Step], postflight: str) -> str:
    """A run that took part in a flow waits for the flow's postflight, if there is one."""
    moves = [step for step in story if step.kind == "flow"]
    is_synced = not (postflight and moves) or moves[-1].text == f"finished: {postflight}"
    return "" if is_synced else f"the postflight `{postflight}` has not succeeded"


def completion(story: Sequence[Step], postflight: str) -> Json:
    """`reason` says why it is pending, if it is."""
    last = next((step for step in reversed(story) if step.kind == "verdict" and not step.actor), None)
    if not last:
        return {"output": "", "reason": "no stop has been judged"}
    if last.status != "passed":
        return {"output": last.text, "reason": f"the last verdict is {last.status}"}
    if any(step.kind == "write" and step.seq > last.seq for step in story):
        return {"output": last.text, "reason": "files were written after the last verdict"}
    return {"output": last.text, "reason": _unsynced(story, postflight)}
