"""What imports what, drawn for the whole project, a folder or a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from functools import partial
from posixpath import dirname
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
FILES = 10


def page(visit: Visit) -> Json:
    focus, loose = visit.query.get("path", "").strip("/"), bool(visit.query.get("loose"))
    crumbs = [(name, "/".join(focus.split("/")[:at])) for at, name in enumerate(focus.split("/"), 1) if name]
    whole = sources.read(visit, "graph", partial(_whole, visit.project), "nosayso graph", FRESH)
    values = {"source": whole, "focus": focus, "crumbs": crumbs}
    if not whole.value:
        return values
    source = sources.read(visit, ("graph", focus, loose), partial(_part, whole.value, focus, loose), "nosayso graph")
    found, query = source.value or {"files": []}, visit.query.get("q", "").strip().lower()
    files = visit.paged([path for path in found["files"] if query in path.lower()], FILES)
    return values | found | {"source": source, "files": files}


def _whole(project: Project) -> render.View:
    """Making a view works out every part of the graph."""
    return render.View(graph.Graph(graph.survey(project)))


def _part(whole: render.View, focus: str, loose: bool) -> Json:
    view = render.View(whole.graph, focus) if focus else whole
    if not view.has(*view.graph.files):
        raise Missing(f"`{focus}` is no file or folder of this project.")
    part = layers.part(view, loose)
    laid = layers.layers(part.files, part.weights, first={focus}.union(*part.rings))
    pairs = dict.fromkeys(link[:2] for link in view.links)
    return {
        "part": view,
        "drawing": charts.drawing(laid, partial(_node, view, part), part.rings),
        "links": len(pairs),
        "uses": Counter(target for _, target in pairs if not view.has(target)).most_common(),
        "users": Counter(source for source, _ in pairs if not view.has(source)).most_common(),
        "files": sorted(view.modules, key=lambda path: -len(view.graph.users.get(path, ()))),
    }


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
    """The shortest that no other name has. A file that is the only one of its folder keeps that folder's name."""
    parts, is_alone = name.split("/"), sum(dirname(other) == dirname(name) for other in names) == 1
    endings = ("/".join(parts[-count:]) for count in range(1 + (name.endswith("/") or is_alone), len(parts)))
    return next((end for end in endings if sum(f"/{other}".endswith(f"/{end}") for other in names) == 1), name)
