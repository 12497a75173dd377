"""A part of the graph, folded to few enough nodes to read and set in rows, each above those that it depends on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from nosayso.graph.mermaid import MOST_NODES, folded
from nosayso.graph.render import View

Edge = tuple[str, str]
ACROSS, DOWN = 6, 13
"""The most nodes in a row, and the most rows of linked ones."""
SWEEPS = 6
HEAVY = 1000
"""An edge of no weight only settles ties."""


class Layers(NamedTuple):
    rows: list[list[str | Edge]]
    """An edge has a place of its own in each row that it passes."""
    weights: Mapping[Edge, int]
    """Every edge between the nodes that are kept."""
    drawn: list[Edge]
    """Those that lead down and that no longer way implies."""
    left_out: int


class Part(NamedTuple):
    files: dict[str, list[str]]
    """Of each node: a file, or a folder with a slash at its end."""
    weights: Counter[Edge]
    """The pairs of files that make each edge. Imports that are late, or only for types, weigh nothing."""
    rings: set[Edge]
    """The edges of a cycle at load time."""


def part(view: View, loose: bool = False) -> Part:
    """A folder's source files, or with `loose` only those directly in it. A file comes with its neighbours."""
    paths, pairs = _linked(view, loose)
    node = folded(sorted(paths), view.focus, 2 * ACROSS if view.focus in paths else MOST_NODES)
    sizes, files = Counter(node.values()), defaultdict(list)
    node = {path: name if sizes[name] > 1 else path for path, name in node.items()}
    for path, name in node.items():
        files[name].append(path)
    firm, weights = {link[:2] for link in view.links if link.kind in ("load", "implicit")}, Counter[Edge]()
    for source, target in (pair for pair in pairs if node[pair[0]] != node[pair[1]]):
        weights[node[source], node[target]] += (source, target) in firm
    rings = {(node.get(link.source, ""), node.get(link.target, "")) for cycle in view.cycles for link in cycle.ring}
    return Part(dict(files), weights, rings & {*weights})


def layers(names: Collection[str], weights: Mapping[Edge, int], first: Collection[str] = ()) -> Layers:
    """Of too many nodes, it keeps the `first` and then those with the most edges."""
    degrees = Counter(name for edge in weights for name in edge)
    kept = set(sorted(names, key=lambda name: (name not in first, -degrees[name], name))[:MOST_NODES])
    weights = {edge: weights[edge] for edge in sorted(filter(kept.issuperset, weights))}
    order = _ordered(kept, weights)
    drawn = _unimplied(order, weights)
    return Layers(_untangled(_rows(order, drawn), drawn), weights, drawn, len(names) - len(kept))


def _linked(view: View, loose: bool) -> tuple[set[str], set[Edge]]:
    graph = view.graph
    pairs = {(link.source, link.target) for link in view.links if link.kind != "document"}
    if view.focus in graph.files:
        pairs = {pair for pair in pairs if graph.files[pair[0]].role == "source" or pair[0] == view.focus}
        return {view.focus}.union(*pairs), pairs
    inside = [path for path in view.modules if not loose or path.rpartition("/")[0] == view.focus]
    paths = {path for path in inside if graph.files[path].role == "source"} or set(inside)
    return paths, {pair for pair in pairs if paths.issuperset(pair)}


def _ordered(names: Collection[str], weights: Mapping[Edge, int]) -> list[str]:
    """So that little weight leads back up, by the heuristic of Eades, Lin and Smyth."""
    left, top, bottom = sorted(names), list[str](), list[str]()
    while left:
        out, into = Counter[str](), Counter[str]()
        for (source, target), weight in weights.items():
            if source in left and target in left:
                out[source] += HEAVY * weight + 1
                into[target] += HEAVY * weight + 1
        name = max(left, key=lambda name: (out[name] < HEAVY, into[name] < HEAVY, abs(out[name] - into[name])))
        (top if out[name] > into[name] else bottom).append(name)
        left.remove(name)
    return top + bottom[::-1]


def _unimplied(order: Sequence[str], edges: Collection[Edge]) -> list[Edge]:
    reach, kept = defaultdict[str, set[str]](set), []
    for at in reversed(range(len(order))):
        source = order[at]
        for target in order[at + 1 :]:
            if (source, target) in edges and target not in reach[source]:
                kept.append((source, target))
                reach[source] |= {target, *reach[target]}
    return kept


def _rows(order: Sequence[str], edges: Sequence[Edge]) -> list[list[str | Edge]]:
    """A chain that is too long for a screen has several links to a row. Nodes with no edge come last."""
    linked = {name for edge in edges for name in edge}
    for links in range(1, ACROSS + 1):
        height = _heights([name for name in reversed(order) if name in linked], edges, links)
        if max(height.values(), default=0) < DOWN:
            break
    rows = defaultdict[int, list[str | Edge]](list)
    for name in (name for name in order if name in linked):
        rows[height[name]].append(name)
    for edge in edges:
        for at in range(height[edge[1]] + 1, height[edge[0]]):
            rows[at].append(edge)
    alone: list[str | Edge] = [name for name in sorted(order) if name not in linked]
    apart = [alone[at : at + ACROSS] for at in range(0, len(alone), ACROSS)]
    return [rows[at] for at in sorted(rows, reverse=True)] + apart


def _heights(upwards: Sequence[str], edges: Sequence[Edge], links: int) -> dict[str, int]:
    """Each node as low as it can be, in a row that has room."""
    level, taken = dict[str, int](), Counter[int]()
    for name in upwards:
        at = max((level[target] + 1 for source, target in edges if source == name), default=0)
        while taken[at // links] >= ACROSS:
            at += 1
        level[name] = at
        taken[at // links] += 1
    return {name: at // links for name, at in level.items()}


def _untangled(rows: list[list[str | Edge]], edges: Sequence[Edge]) -> list[list[str | Edge]]:
    """Each place moves towards the mean of its neighbours in the next row, down and up by turns. A chain stays."""
    near = defaultdict[tuple[int, str | Edge], list[tuple[int, str | Edge]]](list)
    for edge in edges:
        way = [(at, place) for at, row in enumerate(rows) for place in (*edge, edge) if place in row]
        for upper, lower in pairwise(way):
            near[upper].append(lower)
            near[lower].append(upper)

    def across(at: int, place: str | Edge) -> float:
        return (rows[at].index(place) + 0.5) / len(rows[at])

    def pull(at: int, place: str | Edge, side: int) -> float:
        return fmean([across(*other) for other in near[at, place] if other[0] == at + side] or [across(at, place)])

    free = [at for at, row in enumerate(rows) if not any(a in row and b in row for a, b in edges)]
    for side in (-1, 1) * SWEEPS:
        for at in free[::-side]:
            rows[at] = sorted(rows[at], key={place: pull(at, place, side) for place in rows[at]}.__getitem__)
    return rows
