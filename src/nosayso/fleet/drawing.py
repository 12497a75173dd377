"""The fleet's graph as text and as Mermaid."""

from __future__ import annotations

from collections import defaultdict

from nosayso.fleet.graph import FleetGraph, Link
from nosayso.graph.mermaid import MOST_EDGES, escaped
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.render.columns import columns


def as_text(graph: FleetGraph) -> str:
    sizes = {"project": len(graph.projects), "document": sum(one["documents"] for one in graph.projects)}
    sizes["link"] = len(graph.links)
    broken = [link for link in graph.links if link.broken]
    sections = {
        "Depends on": _joined(graph, "dependency"),
        "Documents link to": _joined(graph, "document"),
        "Shared policy": [[one["source"], ", ".join(one["projects"])] for one in graph.policies],
        "Broken links": [[f"{one.source}/{one.path}:{one.line}", f"→ {one.target}/{one.name}"] for one in broken],
    }
    parts = ["\n  ".join([title, *columns(rows).splitlines()]) for title, rows in sections.items() if rows]
    end = "No link between them is broken." if graph.links else "No project names another."
    return "\n\n".join([" · ".join(plural(size, noun) for noun, size in sizes.items()), *parts, *[end] * (not broken)])


def as_mermaid(graph: FleetGraph) -> str:
    """A dependency is a solid arrow, a document's link a dotted one, and a team's projects share a box."""
    ids = {one["name"]: f"n{number}" for number, one in enumerate(graph.projects)}
    lines = [f'{ids[name]}["{escaped(name)}"]' for name in ids]
    for number, policy in enumerate(graph.policies):
        lines += [
            f'subgraph p{number}["{escaped(policy["source"])}"]',
            *map(ids.__getitem__, policy["projects"]),
            "end",
        ]
    edges = list(dict.fromkeys(f"{ids[link.source]} {_arrow(link)} {ids[link.target]}" for link in graph.links))
    more = [f'more["Not drawn: {plural(len(edges) - MOST_EDGES, "link")}"]'] * (len(edges) > MOST_EDGES)
    return "\n    ".join(["flowchart LR", *lines, *edges[:MOST_EDGES], *more])


def _arrow(link: Link) -> str:
    return "-->" if link.kind == "dependency" else "-. broken .->" if link.broken else "-.->"


def _joined(graph: FleetGraph, kind: str) -> list[list[str]]:
    names: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for link in (link for link in graph.links if link.kind == kind):
        names[link.source, link.target][link.name] = None
    return [[source, f"→ {target}", one_line(", ".join(found), 60)] for (source, target), found in names.items()]
