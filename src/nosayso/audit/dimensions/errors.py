"""Errors that are swallowed, or passed off as results."""

from nosayso.audit.dimensions import Dimension

DIMENSION = Dimension(stop=("error-swallowed",), warn=("failure-as-success",), spares=("example",))
