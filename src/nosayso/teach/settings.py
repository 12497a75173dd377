"""The `[sync]` table of the config. It is read by itself, since a whole policy takes longer to load than a sync."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from nosayso.kernel import packs
from nosayso.kernel.lean import Json
from nosayso.kernel.policy import layers
from nosayso.kernel.table import Table
from nosayso.teach.place import Place

CHECKS = ("over-budget", "stated-twice", "dead-reference", "cut-off")


class Settings(NamedTuple):
    agents: list[str]
    always_lines: int
    scoped_lines: int
    warn: list[str]


@cache
def _defaults() -> Json:
    defaults: Json = packs.parse(packs.path("profiles"))["standard"]["sync"]
    return defaults


def of(place: Place) -> Settings:
    values = _defaults()
    for file in layers(place.file(f"{place.ours}/config.toml")):
        given: Json = next((value for key, value in packs.parse(file).items() if key.lower() == "sync"), {})
        table = Table(file, Table(file, {"sync": given}).read({"sync": {}})["sync"], "sync")
        values = table.read(values)
        agents = [table.choice("agents", name, _defaults()["agents"], "agent") for name in values["agents"]]
        warn = [table.choice("warn", name, CHECKS, "check") for name in values["warn"]]
    return Settings(agents, int(values["always_lines"]), int(values["scoped_lines"]), warn)
