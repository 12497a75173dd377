"""A survey of a project's files, and the graph of its modules, symbols and documents."""

from nosayso.diff.outline import Import, Symbol
from nosayso.graph.reading import Reading
from nosayso.graph.surveys import Survey, survey

__all__ = ["Import", "Reading", "Survey", "Symbol", "survey"]
