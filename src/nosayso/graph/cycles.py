"""Cycles in a directed graph, without recursion, as a chain of imports can be longer than Python's stack."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

Edges = Mapping[str, Collection[str]]


def tangles(edges: Edges) -> Iterator[list[str]]:
    """The groups of nodes that all reach each other, by Kosaraju's two walks."""
    backward = defaultdict(list)
    for source, targets in edges.items():
        for target in targets:
            backward[target].append(source)
    seen: set[str] = set()
    order = [node for start in edges for node in _finished(start, edges, seen)]
    seen.clear()
    for start in reversed(order):
        if len(group := sorted(_finished(start, backward, seen))) > 1:
            yield group


def ring(start: str, edges: Edges, within: Collection[str]) -> list[str]:
    """The shortest way from a node of a tangle back to itself."""
    came_from, waiting = {start: start}, [start]
    for node in waiting:
        if start in edges[node]:
            break
        fresh = [target for target in edges[node] if target in within and target not in came_from]
        came_from |= dict.fromkeys(fresh, node)
        waiting += fresh
    way = [start, node]
    while way[-1] != start:
        way.append(came_from[way[-1]])
    return way[::-1]


def _finished(start: str, edges: Edges, seen: set[str]) -> Iterator[str]:
    """Depth first, each node after all that it leads to."""
    stack: list[tuple[str, Iterable[str]]] = [] if start in seen else [(start, iter(edges.get(start, ())))]
    seen.add(start)
    while stack:
        if (node := next((target for target in stack[-1][1] if target not in seen), None)) is None:
            yield stack.pop()[0]
        else:
            seen.add(node)
            stack.append((node, iter(edges.get(node, ()))))
