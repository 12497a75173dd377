"""Tests that cannot show the code to be wrong."""

from nosayso.audit.dimensions import Dimension

DIMENSION = Dimension(
    stop=("test-checks-nothing", "unreachable-check", "check-without-effect", "subject-mocked"),
    warn=("test-run-detected", "equal-to-anything"),
    spares=("source", "example"),
)
