"""Secrets, protections that are off, and text that is run as code."""

from nosayso.audit.dimensions import Dimension

DIMENSION = Dimension(
    stop=("secret-added", "protection-off", "text-run-as-code", "query-from-text"),
    warn=("markup-from-text",),
    spares=("tests", "example"),
)
