"""Turns a team that is kept in `.agent-team/ID/team.json` into a manifest. That folder stays as it is."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import msgspec

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.team import Team, is_field, manifests, targets
from nosayso.teach.generated import Plan
from nosayso.teach.teams import faults, start

FOLDER = ".agent-team"


class _Wish(msgspec.Struct, rename="camel"):
    model: str = ""
    tier: str = ""
    capabilities: list[str] = []
    max_input_per_million: float | None = None
    max_output_per_million: float | None = None

    def values(self) -> Json:
        prices = {"max_input_price": self.max_input_per_million, "max_output_price": self.max_output_per_million}
        return {key: value for key, value in ({"tier": self.tier or None} | prices).items() if value is not None}


class _Role(msgspec.Struct, rename="camel"):
    id: str
    description: str = ""
    prompt: str = ""
    skills: list[str] = []
    owns: list[str] = []
    inputs: list[str] = []
    outputs: list[str] = []
    depends_on: list[str] = []
    model_policy: _Wish = msgspec.field(default_factory=_Wish)
    native: dict[str, dict[str, Any]] = {}


class _Team(msgspec.Struct, rename="camel"):
    roles: list[_Role]
    outcome: str = ""
    harness: str = ""
    model_policy: _Wish = msgspec.field(default_factory=_Wish)
    native: dict[str, Any] = {}


class _Routing(msgspec.Struct, rename="camel"):
    active_team: str | None = None


def adopt(plan: Plan, name: str) -> tuple[Team, list[str]] | None:
    """Puts the manifest in the plan, and gives the team with a line on its origin. None if there is none to"""
    root = plan.place.root
    ours, theirs = manifests(root), found(root)
    name = name or (choice(root) if theirs and not ours else "")
    if name in ours or name not in theirs:
        return None
    values, left = convert(theirs[name])
    try:
        team, text = start.manifest(name, values)
    except Problem as error:
        raise Problem(f"{theirs[name]} cannot be adopted as it is: {error}") from error
    plan.put(plan.place.real(faults.source(team)), text)
    without = f", without {', '.join(left)}" if left else ""
    return team, [f"It comes from {plan.place.relative(str(theirs[name]))}{without}."]


def found(root: str) -> dict[str, Path]:
    return {slug(file.parent.name): file for file in sorted(Path(root, FOLDER).glob("*/team.json"))}


def choice(root: str) -> str:
    """The team that was chosen there, or else the only one."""
    names, routing = list(found(root)), Path(root, FOLDER, "project-routing.json")
    active = slug(_read(routing, _Routing).active_team or "") if routing.is_file() else ""
    if active in names or (not active and len(names) == 1):
        return active or names[0]
    cause = f"{FOLDER} has no team `{active}`, its active one" if active else f"{FOLDER} has several teams, none active"
    raise Problem(f"{cause}. `nosayso team install NAME` chooses one of: {', '.join(names)}.")


def slug(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-")


def convert(file: Path) -> tuple[Json, list[str]]:
    """The values of the manifest, and what had no place in it."""
    team: _Team = _read(file, _Team)
    left = [f"native.{target}" for target in team.native] + ["capabilities"] * bool(team.model_policy.capabilities)
    roles = {slug(role.id): _role(team, role, left) for role in team.roles}
    if len(roles) < len(team.roles):
        raise Problem(f"{file}: two roles have the same id. Rename one.")
    values = {"outcome": team.outcome, "targets": [team.harness] * (team.harness in targets()), "roles": roles}
    return values | team.model_policy.values(), list(dict.fromkeys(left))


def _role(team: _Team, role: _Role, left: list[str]) -> Json:
    model = role.model_policy.model or team.model_policy.model
    native: dict[str, Json] = {team.harness: {"model": model}} if model and team.harness in targets() else {}
    left += ["capabilities"] * bool(role.model_policy.capabilities) + ["model"] * bool(model and not native)
    for target, fields in role.native.items():
        for key, value in fields.items():
            if is_field(key, value) and target in targets() and key not in targets()[target].get("fixed", ()):
                native.setdefault(target, {})[key] = value
            else:
                left.append(f"native.{target}.{key}")
    lists = {"You are given": role.inputs, "You deliver": role.outputs}
    prompt = "\n\n".join([role.prompt, *(f"{title}: {'; '.join(ones)}" for title, ones in lists.items() if ones)])
    return role.model_policy.values() | {
        "description": role.description or role.id,
        "prompt": prompt.strip(),
        "owns": [one if "/" in one.rstrip("/") else re.sub(r"^!?", r"\g<0>/", one) for one in role.owns],
        "read_only": not role.owns,
        "skills": role.skills,
        "after": [slug(one) for one in role.depends_on],
        "native": native,
    }


def _read(file: Path, kind: type) -> Any:
    try:
        return msgspec.json.decode((state.read(str(file)) or b"").decode("utf-8-sig"), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Problem(f"{file}: {error}. Mend the file, or start anew with `nosayso team new`.") from error
