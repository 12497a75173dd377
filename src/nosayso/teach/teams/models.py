"""Chooses a role's model by its tier and its price limits."""

from __future__ import annotations

from math import isinf

from nosayso.harnesses.prices import Prices, own_file
from nosayso.kernel.team import TIERS, Role, Team, targets


def has_limit(role: Role) -> bool:
    return not (isinf(role.max_input_price) and isinf(role.max_output_price))


def candidates(team: Team, role: Role, target: str) -> list[str]:
    """The preferred one first. With limits and no tier, that is the ablest."""
    if named := role.native.get(target, {}).get("model"):
        return [named]
    own, usual = team.models.get(target, {}), targets()[target].get("models", {})
    tiers = [role.tier] if role.tier else TIERS if has_limit(role) else ()
    return [model for tier in tiers for model in own.get(tier) or usual.get(tier, ())]


def fits(role: Role, model: str, prices: Prices) -> bool:
    """A model that has no price is within no limit."""
    price = prices.find(model)
    return not has_limit(role) or bool(
        price and price.input <= role.max_input_price and price.output <= role.max_output_price
    )


def why_none(models: list[str], prices: Prices) -> str:
    """Of those that have a price, the cheapest says it all."""
    priced = {model: price for model in models if (price := prices.find(model))}
    unpriced = [model for model in models if model not in priced]
    cheapest = sorted(priced.items(), key=lambda one: (one[1].output, one[1].input))[:1]
    costs = [f"{model} costs {price.input:g} in, {price.output:g} out" for model, price in cheapest]
    costs += [f"{model} has no price" for model in unpriced]
    advice = "Raise the limit, or choose another tier" + f", or give prices in {own_file()}" * bool(unpriced)
    return f"{'; '.join(costs)}. {advice}."
