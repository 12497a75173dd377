"""A SurrealDB server, through its own SDK. Only commands come here, never a hook."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json
from nosayso.kernel.redact import redact

PATIENCE = 10
"""Seconds for one request."""
_SCHEMA = """
DEFINE ANALYZER IF NOT EXISTS terms_v1 TOKENIZERS blank;
DEFINE INDEX IF NOT EXISTS terms ON entry_v1 FIELDS terms SEARCH ANALYZER terms_v1 BM25;
"""
# Each sender numbers its writes, and the number moves on in the transaction that applies them. So a batch whose
# answer was lost can be sent again.
_WRITE = """
BEGIN;
LET $sender = type::thing('sender_v1', $name);
LET $last = $sender.last ?? 0;
FOR $write IN $writes[WHERE number > $last] {
    UPSERT type::thing('entry_v1', [$write.bundle, $write.name])
    SET bundle = $write.bundle, name = $write.name, text = $write.text, terms = $write.terms,
        version = $write.version, writes += 1
    WHERE (version ?? 0) <= $write.version;
};
UPSERT $sender SET last = math::max([$last, math::max($writes.number)]);
COMMIT;
"""


class Unreachable(Problem):
    """The server is down, or turned the request away."""


class Server:
    def __init__(self, url: str, runner: asyncio.Runner) -> None:
        try:
            from surrealdb import AsyncSurreal
        except ImportError as error:
            raise Unreachable("SurrealDB's SDK is not installed. Install `nosayso[surrealdb]`.") from error
        self.url, self._runner = url, runner
        self._client: Any = AsyncSurreal(url)

    def enter(self, login: Json, namespace: str, database: str) -> None:
        self._answer(self._client.signin(dict(login)))
        self._answer(self._client.use(namespace, database))

    def received(self, sender: str) -> int:
        """The number of this sender's last write. It falls back if the database is lost, or restored from a backup."""
        return int(self.query(f"{_SCHEMA} RETURN type::thing('sender_v1', $name).last ?? 0", {"name": sender}))

    def write(self, sender: str, writes: Sequence[Json]) -> None:
        self.query(_WRITE, {"name": sender, "writes": list(writes)})

    def search(self, terms: Sequence[str], limit: int) -> list[Json]:
        """The engine wants all the terms of one `@@`, and scores a term below 0 if most entries have it."""
        numbers = range(len(terms))
        score = " + ".join(f"math::max([search::score({at}), math::abs(search::score({at})) / 100])" for at in numbers)
        matches = " OR ".join(f"terms @{at}@ $term{at}" for at in numbers)
        select = f"SELECT bundle, name, text, {score} AS score FROM entry_v1 WHERE {matches} ORDER BY score DESC"
        return list(self.query(f"{select} LIMIT {limit}", {f"term{at}": term for at, term in enumerate(terms)}))

    def query(self, text: str, values: Json) -> Any:
        """The last statement's result. The SDK's own `query` looks for an error only in the first."""
        reply = self._answer(self._client.query_raw(text, values))
        results = reply.get("result") or [{"status": "ERR", "result": reply.get("error")}]
        if errors := [str(one["result"]) for one in results if one["status"] != "OK"]:
            raise self._trouble(min(errors, key=lambda error: "failed transaction" in error))
        return results[-1]["result"]

    def _answer(self, request: Awaitable[Any]) -> Any:
        try:
            return self._runner.run(asyncio.wait_for(request, PATIENCE))
        except Exception as error:  # The SDK lets through those of its HTTP client and of its decoder.
            raise self._trouble(str(error) or f"no answer within {PATIENCE} s") from error

    def _trouble(self, cause: str) -> Unreachable:
        return Unreachable(f"{self.url}: {one_line(redact(cause))}")


@contextmanager
def connected(index: Json, login: Json) -> Iterator[Server]:
    """`index` is the registry's table."""
    with asyncio.Runner() as runner:
        server = Server(index["url"], runner)
        server.enter(login, index["namespace"], index["database"])
        yield server
