"""Reads a team's manifest, and tells which of a project's teams is the active one."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from nosayso.kernel import packs, state
from nosayso.kernel.encodings import as_text
from nosayso.kernel.errors import Problem
from nosayso.kernel.globs import compile_globs
from nosayso.kernel.lean import Json
from nosayso.kernel.policy import ACTIVE, TEAMS
from nosayso.kernel.table import Table

NAME = re.compile(r"(?=.{1,48}\Z)[a-z][a-z0-9]*(-[a-z0-9]+)*\Z")
"""What every target takes for the name of an agent and of its file."""
NAMING = "Use up to 48 lower-case letters, digits and single hyphens, starting with a letter."
TIERS = ("hard", "medium", "low")
_WISH: Json = {"tier": "", "max_input_price": float("inf"), "max_output_price": float("inf")}
_ROLE: Json = {"description": "", "prompt": "", "owns": [], "read_only": False, "skills": [], "after": [], "native": {}}


class Role(NamedTuple):
    name: str
    description: str
    prompt: str
    owns: list[str]
    read_only: bool
    skills: list[str]
    after: list[str]
    native: dict[str, Json]
    """Further fields for each target, as that target names them."""
    tier: str
    max_input_price: float
    max_output_price: float
    table: Table


class Team(NamedTuple):
    name: str
    outcome: str
    targets: list[str]
    models: dict[str, dict[str, list[str]]]
    """For a target and a tier, the models to choose from."""
    roles: dict[str, Role]
    table: Table


def targets() -> Json:
    found: Json = packs.load("teams/targets")
    return found


def manifests(root: str) -> dict[str, str]:
    return {os.path.basename(file)[:-5].lower(): file for file in packs.files_in(os.path.join(root, TEAMS))}


def pinned(root: str) -> str:
    return as_text(state.read(os.path.join(root, TEAMS, ACTIVE)) or b"").strip().lower()


def chosen(root: str, name: str = "") -> Team | None:
    """The team of this name, or else the one that was chosen, or else the only one."""
    files = manifests(root)
    if not (files or name):
        return None
    wanted, choice = name.lower() or pinned(root), f"`nosayso team install NAME` chooses one of: {', '.join(files)}."
    if not wanted and len(files) > 1:
        raise Problem(f"{TEAMS} has several teams, and none is active. {choice}")
    if wanted and wanted not in files:
        where = "" if name else f"{TEAMS}/{ACTIVE} names a team that is gone: "
        raise Problem(f"{where}there is no team `{wanted}`. {choice if files else '`nosayso team new` starts one.'}")
    wanted = wanted or next(iter(files))
    return read(wanted, Table.of(files[wanted]))


def limits(root: str) -> Json:
    """The active team's roles as the write policy has them. The role "" is everybody's."""
    try:
        team = chosen(root)
    except Problem as error:
        return {"": {"name": "", "tier": "trusted", "scope": [], "problem": f"no role is kept to its paths: {error}"}}
    return {
        role.name: {
            "name": role.name,
            "tier": "audit" if role.read_only else "trusted",
            "scope": role.owns,
            "globs": compile_globs(role.owns),
        }
        for role in (team.roles.values() if team else ())
    }


def read(name: str, top: Table) -> Team:
    if not NAME.match(name):
        raise Problem(f"{top.file}: `{name}` cannot be a team's name. {NAMING}")
    values = top.read_file({"outcome": "", "targets": [], "models": {}, "roles": {}} | _WISH)
    if not values["roles"]:
        top.fail("roles", "a team needs a role", "Add [roles.implementer], with `description` and `owns`.")
    wish, roles = _wish(top, values), dict[str, Role]()
    for key, table in top.tables("roles", values["roles"]):
        if key.lower() in roles:
            table.fail("", f"there are two roles `{key.lower()}`", "Rename one.")
        roles[key.lower()] = _role(key.lower(), table, wish, [one.lower() for one in values["roles"]])
    models = {}
    for key, table in top.tables("models", values["models"]):
        tiers = table.read({tier: [] for tier in TIERS})
        models[table.choice("", key, targets(), "target")] = {tier: _texts(table, tier, tiers) for tier in TIERS}
    names = [top.choice("targets", one, targets(), "target") for one in values["targets"]]
    return Team(name, values["outcome"].strip(), names, models, roles, top)


def _role(name: str, table: Table, wish: Json, names: list[str]) -> Role:
    if not NAME.match(name):
        table.fail("", f"`{name}` cannot be a role's name", NAMING)
    values = table.read(_ROLE | wish, required=["description"])
    owns = table.patterns("owns", list(_texts(table, "owns", values)))
    if values["read_only"] and owns:
        table.fail("owns", f"`{name}` is read-only, so it cannot own paths", "Delete `owns` or `read_only`.")
    if not (values["read_only"] or owns):
        table.fail("", f"`{name}` owns no paths", 'Give it `owns` (["*"] for all), or `read_only = true`.')
    if outside := next((one for one in owns if re.search(r"(^|/)\.\.(/|$)|^(~|\w:)", one)), ""):
        table.fail("owns", f"`{outside}` is not in the project", "Write paths from its root.")
    native = {
        table.choice("native", key, targets(), "target"): _native(inner)
        for key, inner in table.tables("native", values["native"])
    }
    read: Json = {
        "description": " ".join(values["description"].split()),
        "prompt": values["prompt"].strip(),
        "owns": owns,
        "skills": _texts(table, "skills", values),
        "after": [table.choice("after", one, names, "role") for one in values["after"]],
        "native": native,
    }
    return Role(name=name, table=table, **values | read | _wish(table, values))


def _wish(table: Table, values: Json) -> Json:
    """What is asked of a model. A role's own values replace the team's."""
    for key in ("max_input_price", "max_output_price"):
        if not values[key] >= 0:
            table.fail(key, f"`{key}` must be given in dollars for a million tokens, 0 or more")
    return {key: values[key] for key in _WISH} | {"tier": table.choice("tier", values["tier"], ("", *TIERS), "tier")}


def _texts(table: Table, key: str, values: Json) -> list[str]:
    if not all(isinstance(one, str) and one.strip() and one.isprintable() for one in values[key]):
        table.fail(key, f"each of `{key}` must be one line of text in quotes")
    return [one.strip() for one in values[key]]


def _native(table: Table) -> Json:
    for key in (key for key, value in table.content.items() if not is_field(key, value)):
        kinds = "text" if key == "model" else "text, a number, true, false or a list of them"
        table.fail(key, f"`{key}` must be one word, and its value {kinds}")
    return table.content


def is_field(key: str, value: object) -> bool:
    """Whether every target's format can hold it."""
    values = value if isinstance(value, list) and key != "model" else [value]
    kinds = str if key == "model" else (str, int, float)
    return bool(re.fullmatch(r"[A-Za-z][\w-]*", key, re.ASCII)) and all(isinstance(one, kinds) for one in values)
