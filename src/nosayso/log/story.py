"""A run as a person would tell it: what was asked, what was done, what was said, and what the gate made of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from msgspec import Struct, structs

from nosayso.kernel.check import Tally
from nosayso.kernel.finding import Finding, as_text, plural
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.log import SOURCES
from nosayso.log.entries import Entry, distinct
from nosayso.work import flows


class Step(Struct, gc=False):
    seq: int
    """The record that it rests on."""
    time: float
    kind: str
    """prompt, said, claim, check, picture, verdict, review, flow, undo, allow or pause, or the action of a call."""
    text: str
    status: str = "completed"
    tool: str = ""
    actor: str = ""
    note: str = ""
    """What came of a call that ran a check."""

    def fields(self) -> Json:
        return structs.asdict(self)


def steps(project: Project, entries: Iterable[Entry]) -> list[Step]:
    story: list[Step] = []
    calls: dict[str, Step] = {}
    reviews: list[tuple[Step, Entry]] = []
    moves = cache(lambda: _moves(project))
    for entry in entries:
        if entry.kind == "call":
            story.append(_call(project, entry))
            calls[entry.call] = story[-1]
            continue
        if call := calls.get(entry.call):
            _settle(call, entry)
        if entry.kind != "result":
            story += (Step(entry.seq, entry.time, actor=entry.actor, **fields) for fields in _told_by(entry))
        elif call and "flow" in call.text:
            told = (_moved_by(move) for move in moves() if call.time <= flows.moment(move) <= entry.time)
            story += (Step(entry.seq, entry.time, "flow", actor=entry.actor, **f) for each in told for f in each)
        if entry.kind == "review" and entry.mode == "diff":
            reviews.append((story[-1], entry))
        elif entry.kind == "judged":
            for step, review in reviews:
                stands = (review.work or review.tree) == (entry.work or entry.tree)
                step.status = review.outcome if stands else "stale"
    return story


def _call(project: Project, entry: Entry) -> Step:
    text = entry.text or ", ".join([_short(project, path, entry.cwd) for path in entry.paths]) or entry.tool
    return Step(entry.seq, entry.time, entry.action or "other", text, "started", entry.tool, entry.actor)


def _settle(call: Step, entry: Entry) -> None:
    if entry.blocked:
        call.status = "denied"
    elif entry.kind == "result":
        call.status = "failed" if entry.status else "completed"
    elif entry.run:
        call.note = counted(Tally(*entry.run.counts or ()).fields()) or f"{entry.run.of} {entry.run.outcome}"


def _moves(project: Project) -> list[Json]:
    """A flow keeps its own records, as its command may run where the ledger cannot be written."""
    every = (flow for folder in (flows.OPEN, flows.ENDED) for flow in flows.sound(project.root, folder))
    return sorted((record for flow in every for record in flow.records), key=lambda record: record["order"])


def _moved_by(move: Json) -> Iterator[Json]:
    """`tool` is the checkpoint that it stands for, if any."""
    what = move.get("task") or move.get("stage", "")
    match move["kind"]:
        case "started":
            yield {"tool": "route", "text": f"{move['name']} takes the route {move['route']}, {move['size']}"}
        case "closed":
            yield {"tool": "execute" if "tree" in move else "plan" if "plan" in move else "", "text": f"closed {what}"}
        case "refused":
            yield {"text": f"refused {what}: {move['text']}", "status": "failed"}
        case "finished":
            yield {"text": f"finished: {move.get('postflight', 'no postflight')}"}
    if "review" in move:
        status = "unchecked" if move["review"].startswith("unchecked") else "completed"
        yield {"tool": "review", "text": f"review of {what}: {move['review']}", "status": status}


def _evidence(judged: Entry) -> Iterator[Json]:
    for claim in distinct(judged.claims):
        yield {"kind": "claim", "text": claim.text, "status": claim.truth or "completed"}
    for check in judged.checks:
        yield {"kind": "check", "text": check_line(structs.asdict(check)), "status": check.outcome}
    for shot in judged.screenshots:
        yield {"kind": "picture", "text": f"{shot.file}  {shot.page}"}


def _told_by(entry: Entry) -> Iterator[Json]:
    match entry.kind:
        case "prompt" if entry.human:
            yield {"kind": "prompt", "text": entry.text}
        case "stop":
            yield {"kind": "said", "text": entry.text}
        case "judged" | "checked":
            yield from _evidence(entry)
        case "verdict":
            lines = as_text(Finding(**structs.asdict(found)) for found in entry.findings), entry.receipt
            status = "blocked" if entry.blocked else entry.outcome
            yield {"kind": "verdict", "text": "\n".join(filter(None, lines)), "status": status}
        case "review":
            yield {"kind": "review", "text": entry.receipt, "status": entry.outcome}
        case "undo":
            yield {"kind": "undo", "text": entry.text}
        case "allow":
            mark = " as a wrong block" if entry.wrong else ""
            yield {"kind": "allow", "text": f"{entry.id} ({', '.join(entry.rules)}){mark} {entry.text}".rstrip()}
        case "pause":
            what = f"for {plural(round(entry.seconds / 60), 'minute')}" if entry.seconds else "ended"
            yield {"kind": "pause", "text": f"{what}: {entry.text}" if entry.text else what}


def counted(tally: Mapping[str, int] | None) -> str:
    return ", ".join(f"{count} {word}" for word, count in (tally or {}).items() if count)


def check_line(check: Json) -> str:
    result = check["reason"] or counted(check["tally"]) or check["outcome"]
    return f"{check['run']}: {result} ({SOURCES[check['source']]})"


def _short(project: Project, path: str, cwd: str) -> str:
    """A loop's agent worked in a tree that is gone."""
    return path.removeprefix((cwd if cwd and not path.startswith(project.root) else project.root) + os.sep)
