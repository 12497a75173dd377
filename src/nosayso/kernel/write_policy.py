"""Reads the `[write]` and `[roles.NAME]` tables of the config into plain data."""

from __future__ import annotations

from nosayso.kernel import packs
from nosayso.kernel.globs import compile_globs, in_globs
from nosayso.kernel.lean import Json
from nosayso.kernel.table import Table

GUARDED = ("immutable", "consent")
TIERS = ("trusted", "isolated", "audit")
"""From the widest to the narrowest."""


def read_write_policy(config: Table, write: Json, roles: Json) -> Json:
    """Empty if the config limits nothing. The role "" is everybody's."""
    table, defaults = Table(config.file, write, "write"), packs.load("tables")
    values = table.read(defaults["write"])
    free, *guarded = (table.patterns(key, values[key]) for key in ("free", *GUARDED))
    limits: Json = {key: compile_globs(_without(one, free)) for key, one in zip(GUARDED, guarded, strict=True)}
    limits["roles"] = {"": _role(table, values | {"scope": values["scope"] and [*values["scope"], *free]})}
    for name, inner in config.tables("roles", roles):
        limits["roles"][name.lower()] = _role(inner, inner.read(defaults["roles"]))
    return limits if write or roles else {}


def _role(table: Table, values: Json) -> Json:
    scope, tier = table.patterns("scope", values["scope"]), table.choice("tier", values["tier"], TIERS, "tier")
    return {"tier": tier, "scope": scope, "globs": compile_globs(scope)}


def _without(patterns: list[str], free: list[str]) -> list[str]:
    """Of two patterns where one lies inside the other, the inner one holds. Where they only overlap, the stricter."""

    def inside(inner: list[str], outer: list[str]) -> list[str]:
        globs = compile_globs(outer)
        return [pattern for pattern in inner if in_globs(pattern.lstrip("/"), globs)]

    holes = inside(free, patterns)
    return [*patterns, *(f"!{pattern}" for pattern in holes), *inside(patterns, holes)]
