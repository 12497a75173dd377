from __future__ import annotations

from nosayso.kernel.lean import Json
from nosayso.log import every_run
from nosayso.workbench.visit import Visit


def page(visit: Visit) -> Json:
    return {"runs": len(every_run(visit.project))}
