"""A survey of a project's files, and the graph of its modules, symbols and documents."""

from nosayso.diff.outline import Import, Symbol
from nosayso.graph.documents import Gone
from nosayso.graph.model import Cycle, Graph, Hub, Link
from nosayso.graph.nearest import nearest_tests
from nosayso.graph.reading import Reading
from nosayso.graph.surveys import Survey, survey

__all__ = [
    "Cycle",
    "Gone",
    "Graph",
    "Hub",
    "Import",
    "Link",
    "Reading",
    "Survey",
    "Symbol",
    "nearest_tests",
    "survey",
]
