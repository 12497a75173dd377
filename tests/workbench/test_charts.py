from itertools import combinations, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from nosayso.graph.layers import layers
from nosayso.graph.mermaid import MOST_NODES
from nosayso.workbench import charts

NAMES = [f"n{number}" for number in range(MOST_NODES + 5)]
EDGES = st.tuples(st.sampled_from(NAMES), st.sampled_from(NAMES)).filter(lambda edge: edge[0] != edge[1])


@settings(max_examples=25)
@given(st.dictionaries(EDGES, st.integers(0, 5), min_size=10, max_size=120))
def test_any_graph_is_drawn_downwards_and_no_boxes_overlap(weights):
    laid = layers(NAMES, weights, first=["n44"])
    drawing = charts.drawing(laid, lambda name: charts.Node(name, "note"))
    boxes = {node.label: (x - width / 2, x + width / 2, y) for node, (x, y), width, _ in drawing.nodes}
    assert (len(boxes), drawing.left_out) == (MOST_NODES, 5)
    assert "n44" in boxes
    assert all(boxes[source][2] <= boxes[target][2] for source, target in laid.drawn)
    assert all(left >= 0 and right <= drawing.width for left, right, _ in boxes.values())
    assert all(a[2] != b[2] or a[1] < b[0] or b[1] < a[0] for a, b in combinations(boxes.values(), 2))


@settings(max_examples=25)
@given(st.sets(EDGES.map(lambda edge: tuple(sorted(edge))), min_size=10, max_size=120))
def test_without_a_cycle_no_edge_leads_up(edges):
    laid = layers(NAMES, dict.fromkeys(edges, 1))
    row = {place: at for at, places in enumerate(laid.rows) for place in places}
    assert all(row[source] <= row[target] for source, target in laid.weights)


def test_a_long_chain_is_wrapped():
    assert layers(NAMES[:40], dict.fromkeys(pairwise(NAMES), 1)).rows == [NAMES[at : at + 4] for at in range(0, 40, 4)]


def test_an_edge_that_a_longer_way_implies_is_not_drawn():
    assert sorted(layers("abc", dict.fromkeys(combinations("abc", 2), 1)).drawn) == [("a", "b"), ("b", "c")]


def test_bars_are_stacked_against_a_round_axis():
    chart = charts.bars(["Mon", "Tue"], [charts.Series("old", "c1", [30, 0]), charts.Series("new", "c2", [40, 0])])
    assert chart.ticks == [(100, "0"), (75, "20"), (50, "40"), (25, "60"), (0, "80")]
    assert [bar.parts for bar in chart.bars] == [[("c1", 62.5, 37.5), ("c2", 12.5, 50)], []]
