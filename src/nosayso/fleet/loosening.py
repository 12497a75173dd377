"""Where a project's policy asks less than its team's. Both are compared as they take effect, profiles included."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from nosayso.fleet.pin import FOLDER, OWN
from nosayso.kernel import base, packs, policy, state
from nosayso.kernel.finding import ACTIONS
from nosayso.kernel.lean import Json, to_json
from nosayso.kernel.policy import Policy
from nosayso.kernel.project import Project
from nosayso.kernel.write_policy import GUARDED, TIERS

_SIZES = ("small", "medium", "large")
_LOOSER: dict[str, Callable[[Any, Any], object]] = {
    "lower": lambda team, own: own < team,
    "higher": lambda team, own: own > team,
    "longer": lambda team, own: set(map(str, own)) - set(map(str, team)),
    "shorter": lambda team, own: set(map(str, team)) - set(map(str, own)),
    "wider": lambda team, own: team and (not own or set(map(str, own)) - set(map(str, team))),
    "other": lambda team, own: team and own != team,
    "smaller": lambda team, own: team in _SIZES and own in _SIZES[: _SIZES.index(team)],
}
"""How a setting can be looser. `packs/loosening.toml` says which goes for which."""


def of(project: Project, own: Policy) -> list[str]:
    """One phrase for each."""
    config, shared = policy.layers(project.config)[0], Path(project.root, FOLDER)
    files = [config, *packs.files_in(str(shared / "rules"))]
    team = _policy_of(tuple((Path(file).relative_to(shared).as_posix(), state.read(file) or b"") for file in files))
    found = [*_rules(team, own), *_checks(team, own), *_settings(team, own), *_writes(team.write, own.write)]
    profile = [f"profile is {own.profile}, not {team.profile}"] if found and own.profile != team.profile else []
    return [*profile, *found, *_prose(project)]


@lru_cache(16)
def _policy_of(files: tuple[tuple[str, bytes], ...]) -> Policy:
    """Most of a fleet has the very same files."""
    return base.policy_in(dict(files), FOLDER)


def _prose(project: Project) -> Iterator[str]:
    own, shared = Path(project.root, OWN), Path(project.root, FOLDER)
    for noun, pattern in (("instruction", "instructions/**/*.md"), ("skill", "skills/*/")):
        for path in sorted(shared.glob(pattern)):
            if (own / path.relative_to(shared)).exists():
                yield f"{noun} {path.stem} is replaced"


def _rules(team: Policy, own: Policy) -> Iterator[str]:
    ours = {rule["id"]: rule for rules in own.rules.values() for rule in rules}
    for theirs in (rule for rules in team.rules.values() for rule in rules):
        name, rule = theirs["id"], ours.get(theirs["id"])
        if not rule:
            yield f"rule {name} is off"
        elif ACTIONS.index(rule["action"]) < ACTIONS.index(theirs["action"]):
            yield f"rule {name} is {rule['action']}, not {theirs['action']}"
        elif ACTIONS.index(rule.get("confirmed", rule["action"])) < ACTIONS.index(theirs.get("confirmed", "note")):
            yield f"rule {name} does not {theirs['confirmed']} when confirmed"
        elif rule != theirs and _meaning(rule) != _meaning(theirs):
            yield f"rule {name} is replaced"


def _meaning(rule: Json) -> str:
    return to_json(
        [pair for pair in rule.items() if pair[0] not in ("action", "outcome", "confirmed", "message", "brief")]
    )


def _checks(team: Policy, own: Policy) -> Iterator[str]:
    ours = {check.name: check for check in own.runnable}
    yield from (f"check {check.name} is changed" for check in team.runnable if ours.get(check.name) != check)


def _settings(team: Policy, own: Policy) -> Iterator[str]:
    for table, ways in packs.load("loosening").items():
        theirs, ours = (one.settings.get(table) or vars(one) for one in (team, own))
        for key, way in ways.items():
            if _LOOSER[way](theirs[key], ours[key]):
                is_short = not isinstance(ours[key], list | tuple)
                how = f"{to_json(ours[key])}, not {to_json(theirs[key])}" if is_short else "looser"
                yield f"[{table}] {key} is {how}"


def _writes(team: Json, own: Json) -> Iterator[str]:
    for key in GUARDED if team else ():
        holes = [{regex for regex, kept in limits[key] if not kept} for limits in (team, own)]
        if holes[1] - holes[0] and team[key]:
            yield f"[write] frees files that are {'immutable' if key == 'immutable' else 'for consent'}"
    for name, theirs in team.get("roles", {}).items():
        ours, table = own["roles"][name], f"[roles.{name}]" if name else "[write]"
        if TIERS.index(ours["tier"]) < TIERS.index(theirs["tier"]):
            yield f"{table} tier is {ours['tier']}, not {theirs['tier']}"
        if _LOOSER["wider"](theirs["scope"], ours["scope"]):
            yield f"{table} scope is wider"
