"""Accepted findings that have expired, grown or been mended. `audit.debt` finds them, once all others are known."""

from nosayso.audit.dimensions import Dimension

DIMENSION = Dimension()
