"""How each listed repository stands, and the links between them."""

from __future__ import annotations

from collections import Counter
from urllib.parse import urlencode

from nosayso.fleet import graph, registry, status
from nosayso.graph.layers import layers
from nosayso.kernel.finding import plural
from nosayso.kernel.lean import Json
from nosayso.workbench import charts, sources
from nosayso.workbench.charts import Node
from nosayso.workbench.visit import Visit

STEADY = ("current", "pinned")
FRESH = 30


def page(visit: Visit) -> Json:
    show, query = visit.query.get("show", ""), visit.query.get("q", "").strip().lower()
    source = sources.read(visit, "fleet", lambda: status.statuses(registry.members()), "nosayso fleet status", FRESH)
    every = source.value or []
    rows = [row for row in every if query in f"{row.name} {row.path}".lower() and (row.faults or show != "unwell")]
    return {
        "source": source,
        "rows": visit.paged(sorted(rows, key=lambda row: not row.faults)),
        "unwell": sum(bool(row.faults) for row in every),
        "drifting": sum(row.policy.words not in STEADY for row in every if row.policy),
        "joined": show == "graph" and sources.read(visit, "fleet graph", _joined, "nosayso fleet graph", FRESH),
        "steady": STEADY,
        "spark": charts.spark,
    }


def _joined() -> Json:
    found = graph.build(registry.members())
    nodes = {
        one.name: Node(
            one.name,
            "out of reach" if one.problem else plural(one.documents, "document"),
            f"/fleet?{urlencode({'q': one.name})}",
            "bad" if one.problem else "",
            one.problem or " · ".join([one.name, *one.packages]),
        )
        for one in found.projects
    }
    weights = Counter((link.source, link.target) for link in found.links if link.source != link.target)
    broken = {(link.source, link.target) for link in found.links if link.broken}
    return {
        "drawing": charts.drawing(layers(nodes, weights), nodes.__getitem__, broken),
        "links": sorted(found.links, key=lambda link: not link.broken),
    }
