"""The files that put a team in a project: each role's definition, and a few lines that tell every agent of them."""

from __future__ import annotations

import os

from nosayso.kernel.finding import Finding, plural
from nosayso.kernel.team import Team, targets
from nosayso.kernel.tokens import weight
from nosayso.teach import settings
from nosayso.teach.generated import Plan, Wanted
from nosayso.teach.instructions.layout import Layout
from nosayso.teach.owners import Offer
from nosayso.teach.place import Place
from nosayso.teach.record import PART, seal
from nosayso.teach.teams import faults
from nosayso.teach.teams.export import Export, render

OWNER = "teams"
BEFORE_AGENTS_MD = (
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
)
"""Zed reads only the first of these that exists, and AGENTS.md only if none does."""


def exports(place: Place, team: Team) -> list[Export]:
    """For the team's own targets, or else for the agents that `sync` serves."""
    names = team.targets or [name for name in settings.of(place).agents if name in targets()]
    return [Export(team, name) for name in dict.fromkeys(names)]


def offer(plan: Plan, team: Team) -> Offer:
    assert plan.place.project
    source, ours = faults.source(team), {entry.path for entry in plan.recorded(OWNER)}
    wanted, findings = [], faults.of(plan.place.project, team)
    for export in exports(plan.place, team):
        findings += export.findings
        for path, text in ({} if "exported" in export.target else export.files()).items():
            real = plan.place.real(path)
            if real in ours or (data := plan.read(real)) is None or seal(data) == seal(text):
                wanted.append(Wanted(path, text, source))
            else:
                message = f"{path} is your own, and stays as it is. Delete it to get the team's definition."
                findings.append(Finding("own-agent-file", "warn", message, path=path))
    text = render("discovery", team=team).strip()
    wanted += [*Layout(plan, []).at_root([(source, text)]), *_for_zed(plan.place, text, source)]
    rows = [{"source": source, "lines": len(text.splitlines()), "tokens": weight(text), "loaded": "always"}]
    return Offer(wanted, findings, f"Team {team.name}: {plural(len(team.roles), 'role')}", rows)


def _for_zed(place: Place, text: str, source: str) -> list[Wanted]:
    if not any(os.path.exists(place.file(sign)) for sign in (".zed", ".rules")):
        return []
    return [Wanted(path, text, source, PART) for path in BEFORE_AGENTS_MD if os.path.isfile(place.file(path))][:1]
