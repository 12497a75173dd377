"""A stage's review."""

from __future__ import annotations

from nosayso.flow.routes import Stage, reaches
from nosayso.flow.run import Run
from nosayso.kernel.finding import Finding


def review(run: Run, stage: Stage) -> tuple[list[Finding], str]:
    return [], "unchecked: no judge" if reaches(run.flow.start["size"], stage.review) else ""
