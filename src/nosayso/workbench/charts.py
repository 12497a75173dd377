"""The geometry of `templates/charts.html`. Charts are in per cent, so they stretch and their text does not."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date, timedelta
from itertools import accumulate, pairwise
from typing import NamedTuple

from nosayso.graph.layers import Edge, Layers

Point = tuple[float, float]
LABELS = 10
"""Along the bottom. A phone shows every third."""
WIDEST_BAR = 5
LETTER, LONGEST_NAME = 7.3, 20
"""Pixels of one in a node's name, which is set in a face of fixed width."""
NODE_HEIGHT, ROW_HEIGHT, GAP, LANE, USUAL_WIDTH = 42, 78, 16, 10, 960


class Series(NamedTuple):
    name: str
    colour: str
    """A class of `views.css`."""
    values: Sequence[float]


class Bar(NamedTuple):
    label: str
    middle: float
    label_class: str | None
    """None if it has no room for its label."""
    parts: list[tuple[str, float, float]]
    """Each with its colour, its top and its height."""
    values: list[str]


class Bars(NamedTuple):
    series: Sequence[Series]
    bars: list[Bar]
    width: float
    ticks: list[tuple[float, str]]


class Node(NamedTuple):
    label: str
    note: str
    link: str = ""
    tone: str = ""
    title: str = ""


class Drawing(NamedTuple):
    width: float
    height: float
    nodes: list[tuple[Node, Point, float, list[tuple[str, str]]]]
    """Each with its middle, its width, and the kind and path of every edge that it has."""
    edges: list[tuple[str, str]]
    left_out: int


def bars(labels: Sequence[str], series: Sequence[Series], word: Callable[[float], str] = "{:,.0f}".format) -> Bars:
    """Stacked, the first series lowest."""
    stacks = list(zip(*(one.values for one in series), strict=True))
    step = _step(highest := max(map(sum, stacks), default=0))
    steps, every = max(1, math.ceil(highest / step)), math.ceil(len(labels) / LABELS)
    found = []
    for at, (label, stack) in enumerate(zip(labels, stacks, strict=True)):
        heights = [100 * value / step / steps for value in stack]
        parts = zip(series, accumulate(heights), heights, strict=True)
        drawn = [(one.colour, round(100 - top, 2), round(height, 2)) for one, top, height in parts if height]
        middle = round(100 * (at + 0.5) / len(labels), 2)
        turn, rest = divmod(len(labels) - 1 - at, every)
        label_class = None if rest else "wide" if turn % 3 else ""
        found.append(Bar(label, middle, label_class, drawn, list(map(word, stack))))
    ticks = [(100 - 100 * at / steps, word(at * step).removesuffix(".00")) for at in range(steps + 1)]
    return Bars(series, found, round(min(72 / len(labels), WIDEST_BAR), 2), ticks)


def _step(highest: float) -> float:
    """1, 2 or 5 times a power of ten, of which four reach the highest."""
    power = 10.0 ** math.floor(math.log10(max(highest / 4, 1)))
    return next(power * times for times in (1, 2, 5, 10) if 4 * power * times >= highest)


def days(count: int, last: date | None = None) -> list[date]:
    """Up to today, unless `last` is given."""
    return [(last or date.today()) - timedelta(back) for back in reversed(range(count))]


def day_label(day: date) -> str:
    return f"{day:%b} {day.day}"


def spark(values: Sequence[float]) -> str:
    """The points of a line in a box of 100 by 20. Empty for fewer than two."""
    if len(values) < 2:
        return ""
    low, high = min(values), max(values)
    heights = (18 - 16 * (value - low) / (high - low) if high > low else 10 for value in values)
    return " ".join(f"{100 * at / (len(values) - 1):.1f},{height:.1f}" for at, height in enumerate(heights))


def drawing(layers: Layers, node_of: Callable[[str], Node], marked: Collection[Edge] = ()) -> Drawing:
    """`marked` edges are always drawn. So are those that lead up, as they go against the layers."""
    nodes = {name: _shortened(node_of(name)) for row in layers.rows for name in row if isinstance(name, str)}
    widths = {name: 24 + LETTER * max(len(node.label), 0.85 * len(node.note)) for name, node in nodes.items()}
    width, places = _placed(layers.rows, widths)
    weights, paths, kinds = layers.weights, {}, {}
    for edge in weights:
        (start,), (end,) = places[edge[0]], places[edge[1]]
        paths[edge] = _path(start, places.get(edge, []), end)
        kinds[edge] = "marked" if edge in marked else "up" if end[1] < start[1] else "down"
    shown = [*layers.drawn, *(edge for edge in paths if edge in marked and edge not in layers.drawn)]
    ups = sorted((edge for edge in paths if kinds[edge] == "up" and weights[edge]), key=lambda edge: -weights[edge])
    own = {name: [("in" if e[1] == name else "out", paths[e]) for e in paths if name in e] for name in nodes}
    return Drawing(
        width,
        ROW_HEIGHT * len(layers.rows),
        [(node, places[name][0], widths[name], own[name]) for name, node in nodes.items()],
        [(kinds[edge], paths[edge]) for edge in (*ups[: len(nodes) // 3 + 1], *shown)],
        layers.left_out,
    )


def _shortened(node: Node) -> Node:
    return node._replace(label=f"…{node.label[1 - LONGEST_NAME :]}") if node.label[LONGEST_NAME:] else node


def _placed(
    rows: Sequence[Sequence[str | Edge]], widths: Mapping[str, float]
) -> tuple[float, dict[str | Edge, list[Point]]]:
    """The width of the whole, and the middle of each place. A row that has room to spare is spread out."""
    sizes = [[widths[place] + GAP if isinstance(place, str) else LANE for place in row] for row in rows]
    tight, places = max(map(sum, sizes), default=0), defaultdict[str | Edge, list[Point]](list)
    width = max(tight, min(USUAL_WIDTH, tight + GAP * max(map(len, rows), default=0)))
    for at, (row, own) in enumerate(zip(rows, sizes, strict=True)):
        spare = min((width - sum(own)) / len(row), 4 * GAP)
        left = (width - sum(own) - spare * len(row)) / 2
        for place, size in zip(row, own, strict=True):
            places[place].append((round(left + (size + spare) / 2), ROW_HEIGHT * (at + 0.5)))
            left += size + spare
    return math.ceil(width), dict(places)


def _path(start: Point, lanes: Sequence[Point], end: Point) -> str:
    """From the side of one node that faces the other. Within a row it bows below the two."""
    half = NODE_HEIGHT / 2
    if start[1] == end[1]:
        aside = math.copysign(18, end[0] - start[0])
        a, x, bottom = start[0] + aside, end[0] - aside, start[1] + half
        return f"M{a},{bottom}C{a},{bottom + 22} {x},{bottom + 22} {x},{bottom + 2}"
    way, aside = (1, 0) if end[1] > start[1] else (-1, 14)
    points = [(start[0] + aside, start[1] + way * half)]
    points += [(x, y + side * half) for x, y in lanes for side in (-1, 1)]
    points.append((end[0] + aside + max(-16, min(16, (points[-1][0] - end[0]) // 8)), end[1] - way * (half + 2)))
    curves = (f"C{a},{(b + y) / 2} {x},{(b + y) / 2} {x},{y}" for (a, b), (x, y) in pairwise(points))
    return f"M{points[0][0]},{points[0][1]}{''.join(curves)}"
