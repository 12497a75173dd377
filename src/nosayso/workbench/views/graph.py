"""What imports what, drawn for the whole project, a folder or a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from functools import partial
from urllib.parse import urlencode

from nosayso import graph
from nosayso.graph import layers, render
from nosayso.kernel.finding import plural
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.workbench import charts, sources
from nosayso.workbench.charts import Node
from nosayso.workbench.visit import Missing, Visit

FRESH = 20
"""Seconds."""


def page(visit: Visit) -> Json:
    focus = visit.query.get("path", "").strip("/")
    source = sources.read(visit, "graph", partial(_whole, visit.project), "nosayso graph", FRESH)
    crumbs = [(name, "/".join(focus.split("/")[:at])) for at, name in enumerate(focus.split("/"), 1) if name]
    values = {"source": source, "focus": focus, "crumbs": crumbs}
    if not source.value:
        return values
    view = render.View(source.value.graph, focus) if focus else source.value
    if not view.has(*view.graph.files):
        raise Missing(f"`{focus}` is no file or folder of this project.")
    part = layers.part(view, loose=bool(visit.query.get("loose")))
    laid = layers.layers(part.files, part.weights, first={focus}.union(*part.rings))
    files = sorted(view.modules, key=lambda path: -len(view.graph.users.get(path, ())))
    query = visit.query.get("q", "").strip().lower()
    return values | {
        "part": view,
        "drawing": charts.drawing(laid, partial(_node, view, part), part.rings),
        "links": len({link[:2] for link in view.links}),
        "uses": Counter(target for target, _ in _crossing(view, outward=True)).most_common(),
        "users": Counter(source for _, source in _crossing(view, outward=False)).most_common(),
        "files": visit.paged([path for path in files if query in path.lower()], 15),
    }


def _whole(project: Project) -> render.View:
    """Making a view works out every part of the graph, so the page has none of that left to wait for."""
    return render.View(graph.build(graph.survey(project)))


def _crossing(view: render.View, outward: bool) -> list[tuple[str, str]]:
    """The target and the source of each link that leaves the focus, or enters it."""
    pairs = sorted({(link.target, link.source) for link in view.links if view.focus})
    return [(target, source) for target, source in pairs if not view.has(target if outward else source)]


def _node(view: render.View, part: layers.Part, name: str) -> Node:
    """A folder that is drawn beside its own subfolders stands for the files directly in it."""
    files, is_folder = set(part.files[name]), name.endswith("/")
    is_loose = name == "./" or (is_folder and any(other != name and other.startswith(name) for other in part.files))
    in_cycle = any(files.intersection(cycle.files) for cycle in view.graph.cycles)
    hubs = sum(hub.path in files for hub in view.graph.hubs)
    size = plural(len(files), "file") if is_folder else plural(view.graph.files[name].lines, "line")
    marks = ["cycle"] * in_cycle + [plural(hubs, "hub") if is_folder else "hub"] * bool(hubs)
    address = {"path": name.removeprefix("./").removesuffix("/"), "loose": "1" * is_loose}
    return Node(
        _ending(name, part.files) + "*" * is_loose,
        " · ".join([size, *marks[:1]]),
        f"/graph?{urlencode(address)}",
        ("bad" if in_cycle else "info" if hubs else "") + " focus" * (name == view.focus),
        " · ".join([name, size, *marks]),
    )


def _ending(name: str, names: Collection[str]) -> str:
    """The shortest that no other name has."""
    parts = name.split("/")
    endings = ("/".join(parts[-count:]) for count in range(1 + name.endswith("/"), len(parts)))
    return next((end for end in endings if sum(f"/{other}".endswith(f"/{end}") for other in names) == 1), name)
