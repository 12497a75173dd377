"""Agent Skills, kept once in `.nosayso/skills` and copied into the folders that the agents read."""

from __future__ import annotations

import os

from nosayso.kernel.finding import plural
from nosayso.kernel.tokens import weight
from nosayso.teach.generated import Plan
from nosayso.teach.owners import Offer


def offer(plan: Plan) -> Offer:
    if not any(os.path.isdir(plan.place.file(f"{top}/skills")) for top in (plan.place.ours, plan.place.shared)):
        return Offer()
    from nosayso.teach.skills.library import Library

    library = Library(plan)
    active = library.active()
    rows = [
        {"source": one.file, "lines": one.text.count("\n"), "tokens": weight(one.text), "loaded": "on request"}
        for one in active
    ]
    summary = f"{plural(len(active), 'skill')}: about {plural(sum(one.cost for one in active), 'token')} always loaded"
    return Offer(library.wanted(), (), summary if active else "", rows)
