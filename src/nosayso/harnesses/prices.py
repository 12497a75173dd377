"""What a model's tokens cost. A model that is not listed has no price, which is not a price of nothing."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from nosayso.harnesses.transcript import Request
from nosayso.kernel import packs, state
from nosayso.kernel.lean import Json

if TYPE_CHECKING:
    from nosayso.kernel.table import Table

LONG_CONTEXTS = (100_000, 200_000, 272_000)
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


_UNSET: Json = dict.fromkeys(Price._fields, -1.0)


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
        price = self.find(request.model, tier(request))
        return price.of(*request.counts) if price else 0.0


def tier(request: Request) -> int:
    return max((size for size in LONG_CONTEXTS if request.context > size), default=0)


def own_file() -> str:
    return state.config_folder("prices.toml")


def load() -> Prices:
    files = [packs.path("prices"), own_file()]
    return Prices(packs.cached("prices", files, lambda: _read(files[0]) | _read(files[1])))


def _read(file: str) -> Json:
    """For each model, its prices from the smallest request up."""
    from nosayso.kernel.table import Table

    top, models = Table.of(file), {}
    for name, table in top.tables("models", top.read_file({"models": {}})["models"]):
        if any(isinstance(inner, dict) and key[:1].isdecimal() for key, inner in table.content.items()):
            table.fail("", "a model's name needs quotes if it has a dot", 'Write [models."gpt-5.1"].')
        given = table.read(_UNSET | {key: {} for key in TIERS})
        longer = [(size, Table(file, given[key], *table.keys, key)) for key, size in TIERS.items() if given[key]]
        tiers = [(size, _price(inner, inner.read(_UNSET))) for size, inner in longer]
        models[_spelled(name)] = [(0, _price(table, given)), *tiers]
    return models


def _price(table: Table, values: Json) -> tuple[float, ...]:
    """Without a price of their own, cached tokens cost what other input does."""
    given = {key: values[key] for key in Price._fields if values[key] is not _UNSET[key]}
    for key in ("input", "output", *given):
        if not 0 <= given.get(key, -1) < 1e6:
            table.fail(key, f"`{key}` must be given in dollars for a million tokens, 0 or more")
    write, read = given.get("cache_write", given["input"]), given.get("cache_read", given["input"])
    return given["input"], given["output"], write, read, given.get("cache_write_1h", write)


def _spelled(model: str) -> str:
    """Copilot writes claude-sonnet-4.5 for claude-sonnet-4-5."""
    return model.strip().lower().replace(".", "-")
