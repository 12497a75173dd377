"""How each listed repository stands, and the links between them."""

from __future__ import annotations

from collections import Counter
from pathlib import PurePath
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
    """A team's policy is a node too, below the projects that extend it."""
    found = graph.build(registry.members())
    nodes = {one["name"]: _node(one) for one in found.projects}
    weights = Counter((link.source, link.target) for link in found.links if link.source != link.target)
    for policy in found.policies:
        name = f"policy {policy['source']}"
        nodes[name] = Node(PurePath(policy["source"]).stem, "team policy", tone="info", title=policy["source"])
        weights.update((project, name) for project in policy["projects"])
    broken = {(link.source, link.target) for link in found.links if link.broken}
    return {
        "drawing": charts.drawing(layers(nodes, weights), nodes.__getitem__, broken),
        "links": sorted(found.links, key=lambda link: not link.broken),
    }


def _node(project: Json) -> Node:
    name, problem = project["name"], project["problem"]
    note = "out of reach" if problem else plural(project["documents"], "document")
    title = problem or " · ".join([name, *project["packages"]])
    return Node(name, note, f"/fleet?{urlencode({'q': name})}", "bad" if problem else "", title)
