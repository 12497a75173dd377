"""Types that are erased, and complaints that are suppressed."""

from nosayso.audit.dimensions import Dimension

DIMENSION = Dimension(stop=("type-erased", "file-suppressed", "line-suppressed"), warn=("complaint-suppressed",))
