"""A run as a person would tell it: what was asked, what was done, what was said, and what the gate made of it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache

from nosayso.kernel.finding import Finding, as_text, plural
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.work import flows

SOURCES = {"run": "run by nosayso", "cache": "passed earlier on this tree", "agent": "agent-run", "refused": "not run"}


class Step(Record):
    seq: int
    """The record that it rests on."""
    time: float
    kind: str
    """prompt, said, check, picture, verdict, review, flow, undo or pause, or else the action of a tool call."""
    text: str
    status: str = "completed"
    tool: str = ""
    actor: str = ""


class Summary(Record):
    id: str
    agent: str
    started: float
    prompts: int
    calls: int
    blocks: int
    outcome: str
    """Of the last stop that was judged; empty if none was."""
    about: str


def summarise(ledger: Ledger) -> Summary:
    agent, outcome, about, started = "", "", "", 0.0
    prompts = calls = blocks = 0
    for record in ledger.records():
        agent, started = agent or record.get("agent", ""), started or record["time"]
        calls += record["kind"] == "call"
        if record.get("human") or record["kind"] in ("pause", "undo"):
            prompts += record["kind"] == "prompt"
            about = about or record.get("text", "")
        elif record["kind"] == "review":
            about = about or record["receipt"].split(" ", 2)[-1]
        elif record["kind"] == "verdict":
            blocks += record.get("blocked", False)
            outcome = record["outcome"] if ends_turn(record) else outcome
    return Summary(ledger.name, agent, started, prompts, calls, blocks, outcome, about)


def ends_turn(verdict: Json) -> bool:
    return verdict.get("on", "stop") == "stop" and not verdict.get("actor")


def steps(project: Project, ledger: Ledger) -> list[Step]:
    story: list[Step] = []
    calls: dict[str, int] = {}
    reviews: dict[int, Json] = {}
    moves = cache(lambda: _moves(project))
    for record in ledger.records():
        place = calls.get(record.get("call", ""))
        if place is not None and (record["kind"] == "result" or record.get("blocked")):
            story[place] = story[place].replace(status=_call_status(record))
        if record["kind"] == "call":
            calls[record.get("call", "")] = len(story)
        if record["kind"] == "review":
            reviews[len(story)] = record
        elif record["kind"] == "judged":
            for at in (at for at, review in reviews.items() if review["mode"] == "diff"):
                is_stale = reviews[at]["tree"] != record.get("tree")
                story[at] = story[at].replace(status="stale" if is_stale else reviews[at]["outcome"])
        base = Step(record["seq"], record["time"], "", "", actor=record.get("actor", ""))
        story += [base.replace(**fields) for fields in _told_by(project, record)]
        if record["kind"] == "result" and place is not None and "flow" in story[place].text:
            during = (move for move in moves() if story[place].time <= flows.moment(move) <= record["time"])
            story += [base.replace(kind="flow", **fields) for move in during for fields in _moved_by(move)]
    return story


def _moves(project: Project) -> list[Json]:
    """A flow keeps its own records, as its command may run where the ledger cannot be written."""
    every = (flow for folder in (flows.OPEN, flows.ENDED) for flow in flows.sound(project.root, folder))
    return sorted((record for flow in every for record in flow.records), key=lambda record: record["at"])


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


def _call_status(record: Json) -> str:
    return "denied" if record.get("blocked") else "failed" if record.get("status") else "completed"


def _evidence(judged: Json) -> Iterator[Json]:
    for check in judged.get("checks", ()):
        yield {"kind": "check", "text": check_line(check), "status": check["outcome"]}
    for shot in judged.get("screenshots", ()):
        yield {"kind": "picture", "text": f"{shot['file']}  {shot['page']}"}


def _told_by(project: Project, record: Json) -> Iterator[Json]:
    text = record.get("text", "")
    match record["kind"]:
        case "prompt" if record.get("human"):
            yield {"kind": "prompt", "text": text}
        case "call":
            paths = ", ".join(_short(project, path, record.get("cwd", "")) for path in record.get("paths", ()))
            tool = record.get("tool", "")
            yield {
                "kind": record.get("action", "other"),
                "text": text or paths or tool,
                "tool": tool,
                "status": "started",
            }
        case "stop":
            yield {"kind": "said", "text": text}
        case "judged":
            yield from _evidence(record)
        case "verdict":
            lines = as_text(Finding(**fields) for fields in record.get("findings", ())), record.get("receipt")
            status = "blocked" if record.get("blocked") else record["outcome"]
            yield {"kind": "verdict", "text": "\n".join(filter(None, lines)), "status": status}
        case "review":
            yield {"kind": "review", "text": record["receipt"], "status": record["outcome"]}
        case "undo":
            yield {"kind": "undo", "text": text}
        case "allow":
            mark = " as a wrong block" if record.get("wrong") else ""
            yield {"kind": "allow", "text": f"{record['id']} ({', '.join(record['rules'])}){mark} {text}".rstrip()}
        case "pause":
            minutes = round(record.get("seconds", 0) / 60)
            what = f"for {plural(minutes, 'minute')}" if record.get("seconds") else "ended"
            yield {"kind": "pause", "text": f"{what}: {text}" if text else what}


def check_line(check: Json) -> str:
    counts = ", ".join(f"{count} {word}" for word, count in (check["tally"] or {}).items() if count)
    return f"{check['run']}: {check['reason'] or counts or check['outcome']} ({SOURCES[check['source']]})"


def _short(project: Project, path: str, cwd: str) -> str:
    """A loop's agent worked in a tree that is gone."""
    return path.removeprefix((cwd if cwd and not path.startswith(project.root) else project.root) + os.sep)
