"""Sums the index by day, project, session, model, agent and tool."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import cache
from sqlite3 import Connection

import msgspec

from nosayso.harnesses import prices
from nosayso.harnesses.prices import Prices
from nosayso.kernel.project import Project
from nosayso.learn import index
from nosayso.learn.index.projects import belonging, checkout_of

SPENT = """
create temp table spent as
select day, model, agent, session, project(cwd) as project, requests, input, output, cache_write, cache_read,
    input + output + cache_write + cache_read as tokens,
    cost(model, above, input, output, cache_write, cache_read, cache_write_1h) as cost
from days join files on id = file where day >= ? and chosen(cwd)
"""
SUMS = """
sum(input), sum(output), sum(cache_write), sum(cache_read), sum(tokens), sum(requests), count(distinct session),
sum(iif(cost is null, tokens, 0)), round(sum(cost), 6), round(1.0 * sum(cache_read) / sum(tokens - output), 4)
"""
LOADS = """
select tool, waste, model, sum(calls), sum(failed), sum(added), sum(carried), max(largest), path, line
from loads join files on id = file where day >= ? and chosen(cwd) group by tool, waste, model
"""
FILES = """
select count(nullif(agent, '')), total(damaged), total(unknown), total(oversized), total(torn),
    max(damaged + unknown + oversized + torn), path
from files where (end >= ? or not end) and chosen(cwd)
"""
FAULTS = ("damaged", "unknown", "oversized", "torn")


class Spent(msgspec.Struct):
    name: str
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0
    tokens: int = 0
    requests: int = 0
    sessions: int = 0
    unpriced: int = 0
    """Tokens of models without a price, which `cost` leaves out."""
    cost: float | None = None
    cache_hit_rate: float | None = None


class Session(Spent):
    agent: str = ""
    project: str = ""
    day: str = ""


class Burden(msgspec.Struct):
    """What a tool, or a kind of waste, put in the context. These are estimates."""

    name: str
    calls: int = 0
    failed: int = 0
    added: int = 0
    carried: int = 0
    """Tokens that later requests read again."""
    unpriced: int = 0
    cost: float | None = None
    largest: int = 0
    largest_tool: str = ""
    largest_at: str = ""

    @property
    def tokens(self) -> int:
        return self.added + self.carried


class Report(msgspec.Struct):
    totals: Spent
    days: list[Spent]
    projects: list[Spent]
    sessions: list[Session]
    models: list[Spent]
    agents: list[Spent]
    tools: list[Burden]
    waste: list[Burden]
    skipped: dict[str, int]
    """Rows that could not be read, by cause."""
    most_skipped_in: str
    transcripts: int
    daily_costs: dict[str, dict[str, float]]
    """By model, and then by day."""
    version: int = 1


def report(project: Project | None = None, since: float = 0.0, paths: Sequence[str] = ()) -> Report:
    """Days are in order. Every other view has the costliest first."""
    price_list, first = prices.load(), time.strftime("%Y-%m-%d", time.localtime(since)) if since else ""
    with index.opened(paths) as database:
        _teach(database, project, price_list)
        database.execute("pragma temp_store = memory")
        database.execute(SPENT, [first])

        def by(key: str, order: str = "sum(cost) desc, sum(tokens) desc, 1") -> list[Spent]:
            return [
                Spent(*row) for row in database.execute(f"select {key}, {SUMS} from spent group by 1 order by {order}")
            ]

        of_sessions = f"""select session, {SUMS}, agent, min(project), min(day) from spent group by agent, session
            order by sum(cost) desc, sum(tokens) desc, 1"""
        sessions = [Session(*row) for row in database.execute(of_sessions)]
        files, *skipped, _, worst = database.execute(FILES, [since]).fetchone()
        tools, waste = _burdens(database, first, price_list)
        return Report(
            (by("'total'") or [Spent("total")])[0],
            by("day", "1"),
            by("project"),
            sessions,
            by("model"),
            by("agent"),
            tools,
            waste,
            dict(zip(FAULTS, map(int, skipped), strict=True)),
            worst.decode(errors="replace") if any(skipped) else "",
            files,
            _daily_costs(database),
        )


def _daily_costs(database: Connection) -> dict[str, dict[str, float]]:
    costs: dict[str, dict[str, float]] = {}
    for model, day, cost in database.execute("select model, day, sum(cost) from spent where cost group by 1, 2"):
        costs.setdefault(model, {})[day] = round(cost, 6)
    return costs


def _teach(database: Connection, project: Project | None, price_list: Prices) -> None:
    def cost(model: str, above: int, *counts: int) -> float | None:
        price = price_list.find(model, above)
        return price and price.of(*counts)

    database.create_function("cost", 7, cost)
    database.create_function("project", 1, cache(checkout_of))
    database.create_function("chosen", 1, belonging(project))


def _burdens(database: Connection, first: str, price_list: Prices) -> list[list[Burden]]:
    tools: dict[str, Burden] = {}
    wastes: dict[str, Burden] = {}
    for tool, waste, model, calls, failed, added, carried, largest, path, line in database.execute(LOADS, [first]):
        burden = (wastes if waste else tools).setdefault(waste or tool, Burden(waste or tool))
        burden.calls += calls
        burden.failed += failed
        burden.added += added
        burden.carried += carried
        if price := price_list.find(model):
            burden.cost = round((burden.cost or 0) + price.of(0, 0, added, carried, 0), 6)
        else:
            burden.unpriced += added + carried
        if largest > burden.largest:
            burden.largest, burden.largest_tool = largest, tool or "prompt"
            burden.largest_at = f"{path.decode(errors='replace')}:{line}"
    return [
        sorted(view.values(), key=lambda one: (-(one.cost or 0), -one.tokens, one.name)) for view in (tools, wastes)
    ]
