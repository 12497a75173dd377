"""Which model takes a step. The cheapest that fits the work goes first, and a dropped try calls in a stronger one."""

from __future__ import annotations

from collections.abc import Sequence

from nosayso.harnesses import headless
from nosayso.kernel import team
from nosayso.kernel.errors import Problem
from nosayso.loop.job import Brief
from nosayso.loop.journal import Loop

AUTO = "auto"
RISING = team.TIERS[::-1]


def models_for(root: str, agent: str, given: Sequence[str]) -> list[str]:
    """The weakest first. `auto` is the preferred model of each tier, as a team's role would get it."""
    if wrong := [name for name in given if not headless.MODEL.fullmatch(name)]:
        raise Problem(f"{wrong[0]!r} is not the name of a model. Give --model once for each.")
    if [name.lower() for name in given] != [AUTO]:
        return list(given)
    usual, active = team.targets().get(agent, {}).get("models", {}), team.chosen(root)
    own = active.models.get(agent, {}) if active else {}
    if not (found := [models[0] for tier in RISING if (models := own.get(tier) or usual.get(tier))]):
        raise Problem(f"no tiers of models are known for {agent}. Give --model for each of yours, the weakest first.")
    return found


def model_for(loop: Loop, brief: Brief) -> str:
    """Empty for the agent's usual one."""
    if not loop.models:
        return ""
    last = len(loop.models) - 1
    drops = sum(step.about == brief.about and step.result == "dropped" for step in loop.fruitless)
    return loop.models[min(last, RISING.index(brief.tier) * last // 2 + drops)]


def one_tier_lower(tier: str) -> str:
    return RISING[max(0, RISING.index(tier) - 1)]
