"""What a model's tokens cost. A model that is not listed has no price, which is not a price of nothing."""

from __future__ import annotations

import re
from typing import NamedTuple

from nosayso.harnesses.transcript import Request
from nosayso.kernel import packs, state
from nosayso.kernel.lean import Json

LONG_CONTEXTS = (200_000, 272_000)
"""Sizes of a request above which some models cost more."""
TIERS = {f"above_{size // 1000}k": size for size in LONG_CONTEXTS}
_DECORATION = re.compile(r"^.*(/|anthropic\.)|\[1m\]|[-@]20\d\d-?\d\d-?\d\d|-v\d+:\d+$|-latest$")
"""What gateways and clouds put around a model's name, and the date of its release."""


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float
    cache_write: float
    cache_read: float
    cache_write_1h: float

    def of(self, input: int, output: int, cache_write: int, cache_read: int, cache_write_1h: int) -> float:
        cached = (cache_write - cache_write_1h) * self.cache_write + cache_write_1h * self.cache_write_1h
        return (input * self.input + output * self.output + cached + cache_read * self.cache_read) / 1e6


class Prices:
    def __init__(self, models: Json) -> None:
        self.models = models
        self.known: dict[tuple[str, int], Price | None] = {}

    def find(self, model: str, above: int = 0) -> Price | None:
        """For requests of more than `above` tokens."""
        if (model, above) not in self.known:
            tiers = self.models.get(_spelled(model)) or self.models.get(_spelled(_DECORATION.sub("", model)), [])
            fitting = [Price(*price) for size, price in tiers if size <= above]
            self.known[model, above] = fitting[-1] if fitting else None
        return self.known[model, above]

    def of_request(self, request: Request) -> float:
        price = self.find(request.model, max((size for size in LONG_CONTEXTS if request.context > size), default=0))
        counts = (request.input, request.output, request.cache_write, request.cache_read, request.cache_write_1h)
        return price.of(*counts) if price else 0.0


def own_file() -> str:
    return state.config_folder("prices.toml")


def load() -> Prices:
    files = [packs.path("prices"), own_file()]
    return Prices(packs.cached("prices", files, lambda: _read(files[0]) | _read(files[1])))


def _read(file: str) -> Json:
    from nosayso.kernel.table import Table

    top, models = Table.of(file), {}
    for name, table in top.tables("models", top.read_file({"models": {}})["models"]):
        if any(isinstance(inner, dict) and key.lower() not in TIERS for key, inner in table.content.items()):
            table.fail("", "a model's name needs quotes if it has a dot", 'Write [models."gpt-5.1"].')
        blank: Json = dict.fromkeys(Price._fields, -1.0)
        base = table.read(blank | {tier: {} for tier in TIERS})
        tiers = [(0, table, base)]
        for tier, size in TIERS.items():
            if base[tier]:
                inner = Table(file, base[tier], *table.keys, tier)
                tiers.append((size, inner, inner.read(blank)))
        for _, inner, values in tiers:
            for key, value in inner.content.items():
                if not isinstance(value, dict) and not 0 <= value < 1e6:
                    inner.fail(key, f"`{key}` must be dollars for a million tokens, 0 or more")
            if min(values["input"], values["output"]) < 0:
                inner.fail("", f"`{name}` needs both `input` and `output`")
        models[_spelled(name)] = [(size, _completed(values)) for size, _, values in tiers]
    return models


def _completed(values: Json) -> tuple[float, ...]:
    """Without a price of their own, cached tokens cost what other input does."""
    given = {key: value for key, value in values.items() if value != -1}
    write = given.get("cache_write", given["input"])
    read = given.get("cache_read", given["input"])
    return given["input"], given["output"], write, read, given.get("cache_write_1h", write)


def _spelled(model: str) -> str:
    """Copilot writes claude-sonnet-4.5 for claude-sonnet-4-5."""
    return model.strip().lower().replace(".", "-")
