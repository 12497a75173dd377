"""Changes to files that were not the agent's to change."""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.gate.turn import Turn
from nosayso.kernel.rule import Fact
from nosayso.kernel.tree import Change
from nosayso.work.limits import POLICY, Limits


def changes(turn: Turn) -> Iterator[Fact]:
    for change in turn.changes:
        path, agent = turn.local(change.path), None if change.path in turn.shared else turn.agent
        slipped = bool(agent and POLICY in path and POLICY not in agent.consented())
        if not (path.endswith(f"{POLICY}debt.toml") and _only_sheds_debt(turn, change)):
            yield Fact("change", {"path": path, "status": change.status, "slipped": slipped})


def _only_sheds_debt(turn: Turn, change: Change) -> bool:
    import tomllib

    kept, sides = dict(turn.workspace.read([change.before, change.after])), (change.before, change.after)
    try:
        before, after = (tomllib.loads(kept[side].decode("utf-8-sig")).get("debt", []) for side in sides)
        return all(after.count(entry) <= before.count(entry) for entry in after)
    except (KeyError, ValueError, TypeError, AttributeError):
        return False


def breaches(turn: Turn) -> Iterator[Fact]:
    """What slipped by the guard. Without an agent nothing is known of consent, so only what is immutable counts."""
    agent = turn.agent
    limits = agent.limits if agent else Limits.of(turn.policy, None)
    for change in turn.changes:
        path = turn.local(change.path)
        if change.path in turn.shared or path.startswith("../") or not (breach := limits.breach(path)):
            continue
        if breach.kind == "immutable" or (agent and (breach.kind == "tier" or path not in agent.consented())):
            values = breach.fields() | {"what": f"{path} was {change.status}", "path": path, "done": True}
            yield Fact("breach", values, keys=(f"breach {path}",))
