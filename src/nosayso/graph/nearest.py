"""The tests that lie nearest to a change, going by what they import and use."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from nosayso.checks.nearest import is_test, nearest, subject_of
from nosayso.graph.model import Graph


def nearest_tests(
    graph: Graph | None, changed: Sequence[str], files: Sequence[str], most: int | None = None
) -> list[str]:
    """From among `files`, up to `most` for each changed file.

    Paths decide for a file that no test reaches, and for all where there is no graph.
    """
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
    names, subject = _offered(graph, path) if steps else set(), subject_of(path)

    def rank(test: str) -> tuple[int, int, str]:
        uses = graph.files[test].contents.uses
        used = {name for name in names if name in uses}
        if used and steps[test] > 1:  # It may have a name of the same spelling from elsewhere.
            used = used.difference(*(_offered(graph, other) for other in (test, *graph.used[test])))
        is_named = subject_of(test) == subject and (used or steps[test] <= 2)
        return 0 if is_named else 1 if used else steps[test], -sum(uses[name] for name in used), test

    ranks = sorted(map(rank, steps))
    return [test for distance, _, test in ranks if distance <= max(ranks[0][0], 1)]


def _offered(graph: Graph, path: str) -> set[str]:
    return {symbol.name for symbol in graph.files[path].contents.symbols if not (symbol.owner or symbol.private)}


def _users(graph: Graph, path: str) -> Iterator[tuple[int, str]]:
    """All that depend on a file, each with the number of imports between."""
    seen, ring, distance = {path}, {path}, 0
    while ring := {user for each in ring for user in graph.users.get(each, ())} - seen:
        seen, distance = seen | ring, distance + 1
        yield from ((distance, user) for user in ring)
