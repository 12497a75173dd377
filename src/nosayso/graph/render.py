"""The graph as text and as JSON, whole or around one path."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from nosayso.graph.model import Cycle, Graph, Link
from nosayso.graph.nearest import nearest_tests
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.lean import Json
from nosayso.kernel.render.columns import columns

ROWS = 10


class View:
    """What touches a file or a folder. The empty path is the whole project."""

    def __init__(self, graph: Graph, focus: str = "") -> None:
        self.graph, self.focus, self._inside = graph, focus, f"{focus}/"
        self.modules = [path for path in graph.modules if self.has(path)]
        self.documents = [path for path, file in graph.files.items() if file.role == "document" and self.has(path)]
        self.links = [link for link in (*graph.imports, *graph.mentions) if self.has(link.source, link.target)]
        self.cycles = [cycle for cycle in graph.cycles if self.has(*cycle.files)]
        self.hubs = [hub for hub in graph.hubs if self.has(hub.path)]
        self.gone = [gone for gone in graph.gone if self.has(gone.path, gone.name)]
        self.unread = {path: reason for path, reason in graph.unread.items() if self.has(path)}
        self.tests = nearest_tests(graph, self.modules, list(graph.files)) if focus in graph.modules else []
        if focus in graph.modules and any(symbol.kind == "test" for symbol in graph.files[focus].contents.symbols):
            self.tests = [focus]

    def has(self, *paths: str) -> bool:
        return not self.focus or self.focus in paths or any(path.startswith(self._inside) for path in paths)


def as_json(view: View) -> Json:
    files = view.graph.files
    return {
        "format": 1,
        "complete": not view.unread,
        "modules": [
            {"path": path, "language": file.language, "role": file.role, "lines": file.lines}
            | {"symbols": [symbol._asdict() for symbol in file.contents.symbols if not symbol.local]}
            for path, file in ((path, files[path]) for path in view.modules)
        ],
        "documents": view.documents,
        "links": [link._asdict() for link in view.links],
        "cycles": [{"files": cycle.files, "ring": [link._asdict() for link in cycle.ring]} for cycle in view.cycles],
        "hubs": [hub._asdict() for hub in view.hubs],
        "gone": [gone._asdict() for gone in view.gone],
        "nearest_tests": view.tests,
        "unread": view.unread,
    }


def as_text(view: View, everything: bool = False) -> str:
    counts = view.graph.survey.each("symbols", lambda file: sum(not one.local for one in file.contents.symbols))
    symbols = sum(counts.get(path, 0) for path in view.modules)
    sizes = {"module": len(view.modules), "symbol": symbols, "document": len(view.documents)}
    sizes["link"] = len({link[:2] for link in view.links})
    parts = [" · ".join(plural(size, noun) for noun, size in sizes.items())]
    for title, rows in _sections(view):
        shown = rows if everything or len(rows) <= ROWS + 1 else rows[:ROWS]
        more = [f"and {len(rows) - len(shown):,} more (--all)"] if len(shown) < len(rows) else []
        if rows:
            parts.append("\n  ".join([title, *columns(shown).splitlines(), *more]))
    clean = [
        name for name, found in (("no cycles", view.cycles), ("no document names what is gone", view.gone)) if not found
    ]
    if clean:
        parts.append(f"{', and '.join(clean).capitalize()}{', as far as was read' if view.unread else ''}.")
    return "\n\n".join(parts)


def _sections(view: View) -> Iterator[tuple[str, Sequence[Sequence[object]]]]:
    yield "Not read in full, so links may be missing", list(view.unread.items())
    if view.focus:
        inward = [link for link in view.links if not view.has(link.source)]
        yield "Depends on", _ends((link.target, link) for link in view.links if not view.has(link.target))
        yield "Used by", _ends((link.source, link) for link in inward if link.kind != "document")
        yield "Named in", _ends((link.source, link) for link in inward if link.kind == "document")
        yield "Nearest tests", [[path] for path in view.tests]
    yield f"{plural(len(view.cycles), 'cycle')} at load time", [[way_round(cycle)] for cycle in view.cycles]
    told = {hub.path: f"in {plural(len(hub.documents), 'document')}" for hub in view.hubs if hub.documents}
    title = f"{plural(len(view.hubs), 'hub')}, {len(view.hubs) - len(told) or 'none'} without a mention in any document"
    yield title, [[hub.path, plural(hub.users, "user"), told.get(hub.path, "undocumented")] for hub in view.hubs]
    yield "Named in a document, but gone", [[f"{gone.path}:{gone.line}", gone.kind, gone.name] for gone in view.gone]


def way_round(cycle: Cycle) -> str:
    way = " → ".join([*(f"{link.source}:{link.line}" for link in cycle.ring), "back"])
    return f"{way}, in a tangle of {len(cycle.files)} files" if len(cycle.files) > len(cycle.ring) else way


def _ends(links: Iterable[tuple[str, Link]]) -> list[list[str]]:
    names: dict[str, dict[str, None]] = {}
    for path, link in links:
        names.setdefault(path, {})[link.symbol] = None
    return [[path, one_line(", ".join(filter(None, names[path])), 60)] for path in sorted(names)]
