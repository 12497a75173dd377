"""A team of agents: one manifest of roles, generated into each agent's own definitions of subagents."""

from __future__ import annotations

from nosayso.kernel import packs
from nosayso.kernel.policy import TEAMS
from nosayso.teach.generated import Plan
from nosayso.teach.owners import Offer


def offer(plan: Plan) -> Offer:
    """Most projects have no team, and are spared the import of Jinja."""
    if not (plan.place.project and packs.files_in(plan.place.file(TEAMS))):
        return Offer()
    from nosayso.kernel.team import chosen
    from nosayso.teach.teams import install

    team = chosen(plan.place.root)
    return install.offer(plan, team) if team else Offer()
