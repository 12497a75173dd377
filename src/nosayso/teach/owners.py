"""Everything that `nosayso sync` keeps up to date."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from nosayso.kernel.finding import Finding
from nosayso.kernel.lean import Json
from nosayso.teach.generated import Plan, Wanted

OWNERS = {
    "instructions": "nosayso.teach.instructions",
    "skills": "nosayso.teach.skills",
    "teams": "nosayso.teach.teams",
}
"""Each is a module with `offer(plan) -> Offer`, which reads its sources under `plan.place.ours`."""


class Offer(NamedTuple):
    wanted: Sequence[Wanted] = ()
    findings: Sequence[Finding] = ()
    """Faults in the sources. One that stops makes `sync` exit 1, though the files are written."""
    summary: str = ""
    """One line, such as "3 skills"; empty if there are no sources."""
    rows: Sequence[Json] = ()
    """For each source: `source`, `lines`, `tokens`, and when it is `loaded`."""
    review: Callable[[], Sequence[Finding]] = tuple
    """More findings, which only `sync` asks for, once every owner's files are in the plan."""


def gather(plan: Plan) -> dict[str, Offer]:
    """Adds what each owner wants to the plan."""
    offers = {}
    for owner, module in OWNERS.items():
        offers[owner] = importlib.import_module(module).offer(plan)
        plan.want(owner, offers[owner].wanted)
    return offers


def review(offers: dict[str, Offer]) -> list[Finding]:
    return [finding for offer in offers.values() for finding in (*offer.findings, *offer.review())]
