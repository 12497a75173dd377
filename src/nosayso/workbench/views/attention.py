"""The opening page: what needs the person, the gravest first, each with the command to run next."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from nosayso.checks.environment import missing_program
from nosayso.gate import pause
from nosayso.githooks import setup as githooks
from nosayso.inbox import listing
from nosayso.inbox.store import COMMIT, Item
from nosayso.install import health
from nosayso.kernel import policy
from nosayso.kernel.check import Check
from nosayso.kernel.finding import plural
from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import PERSON
from nosayso.kernel.project import CONFIG, Project
from nosayso.kernel.prune import DAY
from nosayso.log.index import Index, Summary
from nosayso.work import mended
from nosayso.workbench.run import advice
from nosayso.workbench.views.runs import standings, stopped
from nosayso.workbench.visit import Visit

DAYS, MOST_OF_A_KIND = 7, 3
KINDS = {
    "damaged": ("Damaged record", "bad", "alert"),
    "hooks": ("Set-up", "bad", "alert"),
    "stopped": ("Call stopped", "bad", "blocked"),
    "blocked": ("Sent back", "bad", "undo"),
    "failed": ("Open findings", "bad", "failed"),
    "paused": ("Paused", "warn", "pause"),
    "unchecked": ("Unchecked", "warn", "unchecked"),
    "alert": ("Alert", "warn", "attention"),
    "review": ("To review", "info", "inbox"),
}
"""Each with its label, its tone and its icon. The gravest is first."""


@dataclass
class Concern:
    kind: str
    title: str
    detail: str
    command: str
    link: str = ""
    time: float = 0
    more: str = ""
    """Where the others of its kind are."""


def page(visit: Visit) -> Json:
    faults = visit.slow("faults of the set-up", visit.sweep(lambda _: _faults(visit.project)))
    runs, since = standings(visit), time.time() - DAYS * DAY
    waiting = visit.slow("inbox", visit.sweep(partial(listing.waiting, visit.project)))
    recent = [(run, standing) for run, standing in runs if run.ended > since and run.id != PERSON]
    unsettled = [*(pair for pair in runs if pair[1] == "damaged"), *_unsettled(visit.project, recent, waiting)]
    found = [*_of_set_up(visit.project, faults or []), *_stopped(runs), *_of_inbox(waiting or [], unsettled)]
    counts = Counter([*(concern.kind for concern in found), *(standing for _, standing in unsettled)])
    for kind in KINDS:
        found += [_of_run(visit, *pair) for pair in [pair for pair in unsettled if pair[1] == kind][:MOST_OF_A_KIND]]
    return {
        "kinds": KINDS,
        "shown": {kind: [one for one in found if one.kind == kind][:MOST_OF_A_KIND] for kind in KINDS if counts[kind]},
        "counts": counts,
        "days": DAYS,
        "standings": Counter(standing for _, standing in recent),
        "blocks": sum(run.blocks for run, _ in recent),
        "recent": len(recent),
        "latest": runs[:5],
    }


def _unsettled(
    project: Project, runs: Sequence[tuple[Summary, str]], waiting: Sequence[Item] | None
) -> Iterator[tuple[Summary, str]]:
    """Open findings are settled by closing their alert, and the rest by a later pass of the checks."""
    passes, every = mended.passes(project), [check.name for check in policy.load(project).checks]
    lacking = {check.name for check, _ in _without_program(project)}
    alerted = {item.run for item in waiting or () if item.kind == "open-findings"}
    for run, standing in runs:
        is_open = standing == "failed" and (waiting is None or run.id in alerted)
        owed = run.owed if standing == "blocked" else every
        if standing == "unchecked" and not run.wrote_since and run.owed and mended.names(run.owed) <= lacking:
            continue  # It is told once, with the set-up.
        if is_open or (standing in ("blocked", "unchecked") and not mended.settles(passes, owed, run.ended)):
            yield run, standing


def _of_run(visit: Visit, run: Summary, standing: str) -> Concern:
    why, command = advice(standing, Index.of(visit.project).short(run.id))
    if standing == "unchecked" and run.wrote_since:
        why = "Files were written, and no stop followed to judge them."
    elif standing != "damaged":
        why = run.verdict or why
    return Concern(standing, run.about or run.id, why, command, f"/runs/{run.id}", run.ended, f"/runs?show={standing}")


def _stopped(runs: Sequence[tuple[Summary, str]]) -> Iterator[Concern]:
    for run, block in stopped(run for run, _ in runs):
        why, command = " ".join(block.reasons), f"nosayso allow {block.id}"
        why = why if block.command in why else f"`{block.command}`: {why}"
        yield Concern("stopped", run.about or block.command, why, command, f"/runs/{run.id}", block.time)


def _of_inbox(waiting: Sequence[Item], unsettled: Sequence[tuple[Summary, str]]) -> Iterator[Concern]:
    listed = {run.id for run, _ in unsettled}
    for item in reversed(waiting):
        if item.kind != COMMIT and not (item.run in listed and item.kind in ("open-findings", "damaged-ledger")):
            about, command = f"{item.kind} {item.path}".strip(), f"nosayso inbox resolve {item.id[:8]}"
            yield Concern("alert", item.message, about, command, "/inbox", item.time, "/inbox")
    if commits := [item for item in waiting if item.kind == COMMIT]:
        title, latest = f"{plural(len(commits), 'commit')} by an agent, not yet reviewed", commits[-1]
        yield Concern("review", title, f"The latest: {latest.message}", "nosayso inbox", "/inbox", latest.time)


def _of_set_up(project: Project, faults: Sequence[tuple[str, str]]) -> Iterator[Concern]:
    for title, fault in faults:
        command = next((f"nosayso {verb}" for verb in ("init", "repair") if f"`nosayso {verb}`" in fault), "")
        yield Concern("hooks", title, fault, command or "nosayso doctor")
    if paused := pause.reason(project):
        yield Concern("paused", f"The gate is {paused}", "No stop is judged until then.", "nosayso pause --end")


def _faults(project: Project) -> list[tuple[str, str]]:
    git_hooks = githooks.examine(project)
    found = health.examine(project, needs_agent=not git_hooks, loaded=policy.load(project))
    return [
        *(("Stops may go unjudged here", fault) for fault in found.faults),
        *(
            (f"The check `{check.name}` cannot run", f"{program} is not installed. Install it, or change {CONFIG}.")
            for check, program in _without_program(project)
        ),
        *(
            (f"The hooks of {one.site.setup.title} are not active", " ".join(one.faults))
            for one in found.hooks
            if one.faults
        ),
        *((f"Git's {one.hook} hook is not active", one.fault) for one in git_hooks if one.fault),
    ]


def _without_program(project: Project) -> list[tuple[Check, str]]:
    checks = (check for check in policy.load(project).checks if check.by != "agent")
    return [(check, program) for check in checks if (program := missing_program(check, project.root))]
