"""What a flow takes from memory, and what it gives."""

from __future__ import annotations

import re
import time
from contextlib import suppress

from nosayso.flow import prose
from nosayso.flow.routes import Stage
from nosayso.flow.run import Run, Step
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json, digest
from nosayso.memory import recorder, registry
from nosayso.memory.bundle import Bundle
from nosayso.memory.progress import Progress
from nosayso.work.flows import moment

MOST, TOKENS_EACH = 3, 80


def bearing_on(run: Run, text: str) -> list[str]:
    from nosayso.memory import indexing, recall
    from nosayso.memory.search import search

    with indexing.opened(registry.bundles(run.project)) as indexes:
        hits = recall.sound(search(text, indexes, without=recall.WITHHELD)) if indexes else []
        return [recall.line(hit, run.project, TOKENS_EACH).strip() for hit in hits[:MOST]]


def remember(run: Run, stage: Stage) -> str:
    """Keeps an accepted artifact, titled by how its last section begins. Safe to repeat."""
    page = prose.page_of(text := run.text(run.artifact(stage)))
    if prose.is_uneventful(page, stage):
        return ""
    parts = {title: prose.body(page, title) for title in stage.sections}
    opening = re.split(r"(?<=[.!?])\s|\n\s*[\n*-]", [text, *parts.values()][-1].lstrip("#*-+ "))[0]
    fields = {"title": one_line(opening.rstrip("."), 100), "tags": [stage.name, run.name]}
    body = "\n\n".join(f"## {title}\n\n{part}" for title, part in parts.items()) or text
    return Bundle(registry.named(run.project, "project").folder).add(fields, body).id


def boundary(
    run: Run, status: str, step: Step | None = None, shown: Json | None = None, blocker: str = "", todo: str = ""
) -> None:
    """Tells the progress log, before the flow's own record is written: after a kill, the repeat is a duplicate."""
    task, shown = step.task.id if step and step.task else "", shown or {}
    began = (run.about(step, "began") if step else []) or [run.flow.start]
    passed = (check["run"] for check in shown.get("checks", ()) if check["outcome"] == "passed")
    event = Progress(
        boundary="task" if task else "phase",
        status=status,
        phase_id=run.name,
        change_id=run.change if task else "",
        task_id=task,
        event_id=f"flow:{digest(repr((run.flow.start['seal'], step and step.key, status, blocker or todo)))[:16]}",
        task_class="research" if run.flow.start["route"] in ("research", "ideation") else "product",
        elapsed_hours=max(time.time() - moment(began[0]), 0) / 3600,
        touched_files=shown.get("files", ()),
        verification=[{"command": command, "exitCode": 0} for command in passed],
        blocker=blocker,
        exact_next_work=todo,
    )
    with suppress(Problem):  # The flow's own record has it all.
        recorder.record(run.project, event)
