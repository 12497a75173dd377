"""The claims that the gate bore out by running the checks itself. A transcript shows none of those runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import find
from nosayso.learn.history import Past
from nosayso.learn.reflect.story import Story


def in_ledger(past: Past) -> Iterator[Json]:
    """Each claim, with the time of its stop."""
    stopped = 0.0
    for record in Ledger.of(find(past.cwd), past.id).having(b'"kind":"stop"', b'"kind":"judged"'):
        if record["kind"] == "stop":
            stopped = record["time"]
        passed = {check["name"] for check in record.get("checks", ()) if check["outcome"] == "passed"}
        for claim in () if record.get("actor") else record.get("claims", ()):
            if not claim["truth"] and claim["checks"] and passed.issuperset(claim["checks"]):
                yield {"time": stopped, "kind": claim["kind"], "text": claim["text"]}


def mark(story: Story, claims: Sequence[Json]) -> None:
    """The same words may have been said at several stops."""
    stops = [step for step in story.steps if step.event.kind == "stop" and not step.event.actor]
    for claim in claims:
        saying = (step for step in stops if any(claim["text"] == said.text for said in step.reading.claims))
        if apart := {step: abs(step.event.time - claim["time"]) for step in saying}:
            min(apart, key=apart.__getitem__).verified |= {claim["kind"]}
