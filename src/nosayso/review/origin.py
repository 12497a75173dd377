"""What the ledgers know of a piece of work: what was asked, who did it, and what the checks found.

Closing messages and commit messages are the author's own account, and are never read.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

from nosayso.harnesses.listing import models_of
from nosayso.kernel import clock
from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.log.story import check_line
from nosayso.work import undone

MOST_FAILURES = 10
UNDER_WAY = 3600
"""Seconds after its last command for which a turn with no stop counts as going on."""


@dataclass
class Origin:
    runs: list[Ledger] = field(default_factory=list)
    """The one last written first."""
    agents: set[str] = field(default_factory=set)
    models: list[str] = field(default_factory=list)
    """Where no transcript names one, the agent stands for it."""
    prompts: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    """Only those of the very tree that is reviewed."""


def trace(project: Project, paths: Collection[str], since: float, tree: str) -> Origin:
    """Of the runs that worked on these files, named from the top of the working tree, after a time."""
    origin, top = Origin(), Project(project.top or project.root)
    for ledger in Ledger.all_of(project):
        if ledger.last_written() < since:
            break
        spans = undone.of(ledger)
        records = [record for record in ledger.records() if not undone.covers(spans, record["time"])]
        judged = [r for r in records if r["kind"] == "judged" and r.get("tree") == tree and r.get("checks")]
        if judged and not origin.checks:
            origin.checks = [_result(check) for check in judged[-1]["checks"]]
        if work := _work(top, [record for record in records if record["time"] >= since], paths):
            origin.runs.append(ledger)
            origin.agents.add(agent := next((record["agent"] for record in records if "agent" in record), ""))
            origin.models += (model for model in models_of(agent, ledger.name) or [agent] if model not in origin.models)
            origin.prompts[:0] = _prompts(records, since, work[-1])
    return origin


def _work(top: Project, records: list[Json], paths: Collection[str]) -> list[Json]:
    """What a shell command changed is known only at a stop. Until then it may be anything."""
    work, unjudged = [], []
    for record in records:
        if record["kind"] == "judged":
            work += [record] * any(path in paths for path in record.get("files", ()))
        elif record["kind"] == "call" and record.get("action") == "write":
            work += [record] * any(top.relative(path) in paths for path in record.get("paths", ()))
        elif record["kind"] == "call" and record.get("action") == "shell":
            unjudged.append(record)
        elif record["kind"] == "stop":
            unjudged.clear()
    return work + [call for call in unjudged[-1:] if clock.age(call["time"]) < UNDER_WAY]


def _prompts(records: list[Json], since: float, last: Json) -> list[str]:
    """The person's own, from the one that was in force at that time."""
    prompts = [r for r in records if r["kind"] == "prompt" and r.get("human") and r["seq"] < last["seq"]]
    earlier = sum(prompt["time"] < since for prompt in prompts)
    return [prompt.get("text", "") for prompt in prompts[max(0, earlier - 1) :]]


def _result(check: Json) -> str:
    failed = ", ".join(check["failed"][:MOST_FAILURES])
    return check_line(check) + (f". Failing: {failed}" if failed else "")
