"""A view of the graph as a Mermaid flowchart."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from posixpath import commonpath, dirname

from nosayso.graph.render import View
from nosayso.kernel.finding import one_line, plural

MOST_NODES, MOST_EDGES = 40, 150
"""More cannot be read, and Mermaid refuses 500 edges."""


def as_mermaid(view: View) -> str:
    """Files are drawn as their folders where they are too many. Tests and documents are drawn only around a focus."""
    files = view.graph.files
    paths = {path for path in view.modules if view.focus or files[path].role == "source"} or set(view.modules)
    links = [link for link in view.links if view.focus or {link.source, link.target} <= paths]
    paths |= {path for link in links for path in link[:2]}
    node = folded(sorted(paths), keep=view.focus)
    weights = Counter(
        (node[link.source], node[link.target]) for link in links if node[link.source] != node[link.target]
    )
    degrees = Counter(name for edge in weights for name in edge)
    names = sorted(set(node.values()), key=lambda name: (not view.has(name), -degrees[name], name))
    ids = {name: f"n{number}" for number, name in enumerate(sorted(names[:MOST_NODES]))}
    rings = {(node.get(link.source), node.get(link.target)) for cycle in view.cycles for link in cycle.ring}
    firm = {(node[link.source], node[link.target]) for link in links if link.kind in ("load", "implicit")}
    edges = sorted((e for e in weights if e[0] in ids and e[1] in ids), key=lambda e: (e not in rings, -weights[e], e))
    lines = [f'{ids[name]}["{escaped(name)}"]' for name in ids]
    for edge in sorted(edges[:MOST_EDGES]):
        lines.append(f"{ids[edge[0]]} {'==>' if edge in rings else '-->' if edge in firm else '-.->'} {ids[edge[1]]}")
    left_out = {
        "node": len(names) - len(ids),
        "link": len(weights) - len(edges[:MOST_EDGES]),
        "unread file": len(view.unread),
    }
    if any(left_out.values()):
        lines.append(f'more["Not drawn: {", ".join(plural(n, noun) for noun, n in left_out.items() if n)}"]')
    return "\n    ".join(["flowchart LR", *lines])


def folded(paths: Sequence[str], keep: str, most: int = MOST_NODES) -> dict[str, str]:
    """Each path's node: itself, or else its folder, as deep down as leaves few enough."""
    node = {path: path for path in paths}
    top = commonpath(paths).count("/") + 1 if paths else 0
    for depth in range(max((path.count("/") for path in paths), default=0), top - 1, -1):
        if len(set(node.values())) <= most:
            break
        up = {path: "/".join([*(dirname(path) or ".").split("/")[:depth], ""]) for path in paths if path != keep}
        node |= up if len(set(up.values())) > 2 else {}
    return node


def escaped(name: str) -> str:
    return re.sub(r"[^\w ./-]|__+|_(?!\w)", lambda found: "".join(f"#{ord(c)};" for c in found[0]), one_line(name))
