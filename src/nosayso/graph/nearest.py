"""The tests that lie nearest to a change, going by what they import and use."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from nosayso.checks.nearest import is_test, nearest, subject_of
from nosayso.graph.model import Graph

MOST_TESTS = 8
"""For one changed file. The whole suite was too slow, so a hub cannot have all of its users run."""


def nearest_tests(
    graph: Graph | None, changed: Sequence[str], files: Sequence[str], most: int = MOST_TESTS
) -> list[str]:
    """From among `files`. Paths decide for a file that no test reaches, and for all where there is no graph."""
    tests = set(filter(is_test, files))
    found, unknown = tests.intersection(changed), []
    for path in (path for path in changed if path not in tests):
        ranked = _ranked(graph, path, tests) if graph else []
        found.update(ranked[:most])
        unknown += [] if ranked else [path]
    return sorted(found.union(nearest(unknown, files)))


def _ranked(graph: Graph, path: str, tests: Collection[str]) -> list[str]:
    """Those named for it, then those that import it or use its symbols. Failing these, the fewest imports away."""
    steps = {user: distance for distance, user in _users(graph, path) if user in tests}
    symbols = graph.files[path].symbols if steps else ()
    names = {symbol.name for symbol in symbols if not (symbol.owner or symbol.private)}
    stem = subject_of(path)

    def rank(test: str) -> tuple[int, int, str]:
        used = sum(graph.files[test].uses.get(name, 0) for name in names)
        return 0 if subject_of(test) == stem and (used or steps[test] <= 2) else 1 if used else steps[test], -used, test

    ranks = sorted(map(rank, steps))
    return [test for distance, _, test in ranks if distance <= max(ranks[0][0], 1)]


def _users(graph: Graph, path: str) -> Iterator[tuple[int, str]]:
    """All that depend on a file, each with the number of imports between."""
    seen, ring, distance = {path}, {path}, 0
    while ring := {user for each in ring for user in graph.users.get(each, ())} - seen:
        seen, distance = seen | ring, distance + 1
        yield from ((distance, user) for user in ring)
