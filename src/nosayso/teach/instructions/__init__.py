"""Prose for a model, written once in `.nosayso/instructions` and generated into each agent's own files."""

from __future__ import annotations

from nosayso.kernel.finding import Finding, plural
from nosayso.kernel.tokens import weight
from nosayso.teach.generated import Plan
from nosayso.teach.instructions import checks, sources
from nosayso.teach.instructions.layout import Layout
from nosayso.teach.owners import Offer


def offer(plan: Plan) -> Offer:
    found = sources.read_all(plan)
    if not found:
        return Offer()
    layout = Layout(plan, found)
    always = sum(weight(text) for _, text in layout.always())
    scoped = sum(weight(one.text) for one in found if one.globs and plan.place.project)
    summary = f"{plural(len(found), 'instruction')}: about {plural(always, 'token')} always loaded"
    rows = [
        {"source": one.path, "lines": one.lines, "tokens": weight(one.text), "loaded": ", ".join(one.globs) or "always"}
        for one in found
    ]

    def review() -> list[Finding]:
        return checks.findings(layout)

    return Offer(layout.wanted(), (), summary + f", {scoped:,} more by path" * bool(scoped), rows, review)
