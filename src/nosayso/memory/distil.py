"""Draws draft lessons from recorded events, by rule and with no model. The same events always give the same files.

Trouble is worth a lesson, and so is the end of a change or a phase. A task that simply went well is not.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence

from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json
from nosayso.kernel.prune import DAY
from nosayso.memory.bundle import Bundle
from nosayso.memory.entry import Entry, timestamp
from nosayso.memory.progress import Progress

ACTOR = "process:nosayso-distil"
ENDED = ("complete", "cancelled")
DRAFT_DAYS = 180
MOST_LISTED = 8


def distil(events: Iterable[Progress], bundle: Bundle, only: str = "", dry_run: bool = False) -> dict[str, Entry]:
    """The new lessons, by their event's id. One that is there already, edited or not, is left as it is."""
    lessons = {}
    for event, troubles in _instructive(events):
        if only not in ("", event.event_id):
            continue
        entry = _drawn_up(bundle, event, troubles)
        if not os.path.exists(entry.document.file):
            lessons[event.event_id] = entry if dry_run else bundle.save(entry)
        for earlier in troubles if event.status == "complete" and not dry_run else ():
            _supersede(bundle, _drawn_up(bundle, earlier, ()), entry)
    return lessons


def account(event: Progress) -> Iterator[str]:
    """What an event says, a line for each thing."""
    if event.blocker:
        yield f"Blocked by: {one_line(event.blocker, 600)}"
    for run in sorted(event.verification, key=lambda run: not run["exitCode"])[:MOST_LISTED]:
        yield _outcome(run)
    if files := [f"`{one_line(file)}`" for file in event.touched_files]:
        more = f" and {len(files) - MOST_LISTED} more" if len(files) > MOST_LISTED else ""
        yield f"Touched {', '.join(files[:MOST_LISTED])}{more}"
    if event.commit_sha:
        yield f"At commit {one_line(event.commit_sha, 40)}"
    if event.exact_next_work:
        yield f"Next: {one_line(event.exact_next_work, 600)}"


def bullets(events: Iterable[Progress]) -> str:
    return "\n".join(f"- {line}" for event in events for line in account(event))


def _instructive(events: Iterable[Progress]) -> Iterator[tuple[Progress, list[Progress]]]:
    """Each event that has a lesson, with the earlier ones of its work whose trouble it ends."""
    open_troubles: dict[tuple[str, str, str], list[Progress]] = {}
    for event in events:
        troubles = open_troubles.pop(event.work, []) if event.status in ENDED else []
        sums_up = event.boundary != "task" and event.status == "complete" and event.verification
        if _trouble(event) and event.status not in ENDED:
            open_troubles.setdefault(event.work, []).append(event)
        if _trouble(event) or sums_up or (troubles and event.status == "complete"):
            yield event, troubles


def _trouble(event: Progress) -> str:
    return event.blocker.strip() or next((_outcome(run) for run in event.verification if run["exitCode"]), "")


def _drawn_up(bundle: Bundle, event: Progress, troubles: Sequence[Progress]) -> Entry:
    story = [*troubles, event]
    trouble = next(filter(None, map(_trouble, story)), "")
    if troubles and event.status == "complete":
        description = f"This held up {event.subject}, which was then completed."
    elif trouble:
        description = f"This was the trouble when {event.subject} was {event.status.replace('_', ' ')}."
    else:
        description = f"What {event.subject} touched, and how it was checked."
    body = f"At first:\n\n{bullets(troubles)}\n\nIn the end:\n\n{bullets([event])}" if troubles else bullets([event])
    cited = [*(f"urn:nosayso:event:{one.event_id}" for one in story), *event.touched_files[:MOST_LISTED]]
    fields = {
        "title": one_line(trouble, 100).removesuffix(".") or f"How {event.subject} was done",
        "description": description,
        "status": "draft",
        "generated": {"by": ACTOR, "at": timestamp(event.time)},
        "stale_after": timestamp(event.time + DRAFT_DAYS * DAY),
        "sources": [{"resource": resource} for resource in cited],
    }
    return bundle.draw_up(fields, body, folder="distilled")


def _outcome(run: Json) -> str:
    outcome = f"exited {run['exitCode']}" if run["exitCode"] else "passed"
    return f"`{one_line(run['command'])}` {outcome}: {one_line(run['summary'], 300)}".removesuffix(": ")


def _supersede(bundle: Bundle, earlier: Entry, later: Entry) -> None:
    """Unless somebody has taken the draft up."""
    if not os.path.exists(earlier.document.file):
        return
    if (kept := bundle.read(earlier.id)).status == "draft" and not kept.verified and kept.urn == earlier.urn:
        bundle.update(kept, {"status": "deprecated", "deprecated": {"successor": later.id}})
