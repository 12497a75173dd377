"""The four lanes of evidence, each with its file and its marker. Each line points at the record behind it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import UTC, datetime

from nosayso.kernel.lean import Json, Record
from nosayso.log.story import Step

TRACE_STEPS = {"prompt": "user_intent", "check": "eval", "verdict": "gate", "said": "report", "pause": "pause"}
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
    phases = []
    for phase, (kinds, why_not) in PHASES.items() if story else ():
        shown = [step for step in story if step.kind in kinds and step.status not in UNDONE]
        stages = [step for step in story if (step.kind, step.tool, step.status) == ("flow", phase, "completed")]
        if shown := stages or shown:
            phases.append(entry(shown[-1], phase=phase, status="completed", note=shown[-1].text, skip_reason=""))
        else:
            phases.append(entry(story[-1], phase=phase, status="skipped", note="", evidence="", skip_reason=why_not))
    completion = _completion(story)
    completion["reason"] = completion["reason"] or _unsynced(story, postflight)
    return [
        Lane("trace", "step-events.ndjson", "TRACE_OK" if trace else "", trace),
        Lane("checkpoints", "phases.ndjson", "CHECKPOINT_OK" if phases else "", phases),
        Lane("capabilities", "capability-events.ndjson", "CAPABILITY_OK" if capabilities else "", capabilities),
        Lane("completion", "postflight.md", "" if completion["reason"] else "SYNC_OK", [completion]),
    ]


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


def _completion(story: Sequence[Step]) -> Json:
    last = next((step for step in reversed(story) if step.kind == "verdict" and not step.actor), None)
    if not last:
        return {"output": "", "reason": "no stop has been judged"}
    if last.status != "passed":
        return {"output": last.text, "reason": f"the last verdict is {last.status}"}
    edited = any(step.kind == "write" and step.seq > last.seq for step in story)
    return {"output": last.text, "reason": "files were written after the last verdict" if edited else ""}
