"""Tells a hand-off once, to whoever goes on."""

from __future__ import annotations

import os
from collections.abc import Iterator

from nosayso import flow, harnesses
from nosayso.handoff import COMPACTED, presence, record, wording
from nosayso.handoff.record import Drift, Handoff
from nosayso.handoff.trail import is_over, trail_of
from nosayso.kernel import clock, state
from nosayso.kernel.event import Event
from nosayso.kernel.finding import Finding, Verdict
from nosayso.kernel.lean import digest
from nosayso.kernel.ledger import PERSON, Ledger
from nosayso.kernel.policy import Policy
from nosayso.kernel.project import Project
from nosayso.kernel.session import Session
from nosayso.kernel.tokens import weight

TOKENS = 290
"""A session starts with at most 300, which a flow's next step has a share of."""
RUNS_SEEN, LONGEST_AGO = 10, 7 * 86_400


def remind(event: Event, session: Session) -> Verdict | None:
    """After a compaction, the summary is the model's own account. These are the facts."""
    presence.note(session.ledger)
    os.unlink(os.path.join(session.ledger.folder, COMPACTED))
    handoff = record.of(session.project, session.policy, session.ledger, trail_of(session.ledger))
    if handoff.why not in ("cut", "failing") or not session.policy.settings["handoff"]["offer"]:
        return None
    heading = "this session's work so far, from its record."
    return _told(wording.short(heading, handoff, Drift(), None, _room(event, session)))


def greet(event: Event, session: Session) -> Verdict | None:
    presence.note(session.ledger)
    if not session.policy.settings["handoff"]["offer"] or os.environ.get(harnesses.LOOP):
        return None
    project = session.project
    with state.Lock(project.state("handoff", "lock")):  # Of two sessions that start together, one takes it.
        handoff, drift = next(_left(session), (None, Drift()))
        note = record.note_of(project)
        if note and (clock.age(note.time) > LONGEST_AGO or not _is_new(record.note_file(project), note.time)):
            note = None
        if handoff or note:
            return _told(wording.short(wording.heading(handoff), handoff, drift, note, _room(event, session)))
        return _carried(project) if os.path.exists(os.path.join(project.root, record.FILE)) else None


def runs(project: Project) -> list[Ledger]:
    return [ledger for ledger in Ledger.all_of(project) if ledger.name != PERSON]


def latest(project: Project, rules: Policy, ledgers: list[Ledger], is_named: bool) -> tuple[Handoff | None, Drift, str]:
    """The hand-off of the first of these runs that has one, its drift, and a phrase if its session is not over."""
    for ledger in ledgers:
        trail = trail_of(ledger)
        handoff = record.of(project, rules, ledger, trail) if trail.acted or is_named else None
        if handoff and (is_named or handoff.files or handoff.passed or handoff.why or trail.undone):
            going = "is still at work" if trail.in_turn else "is still open"
            ending = "had its last turn undone" if trail.undone else "" if is_over(ledger, trail) else going
            return handoff, record.drift_of(project, handoff), ending
    return None, Drift(), ""


def flow_step(project: Project) -> str:
    from nosayso.flow.run import Run
    from nosayso.flow.waypoint import waypoint

    point = (run := Run.active(project)) and waypoint(run, with_pack=False)
    return f"In the flow {point.headline.rstrip('.')}. Then `{point.command}`." if point else ""


def _carried(project: Project) -> Verdict | None:
    from nosayso.handoff import file

    carried = file.arrived(project)
    is_due = carried and _is_new(project.state("handoff", record.FILE), digest(file.read(project)))
    return _told(carried) if is_due else None


def _room(event: Event, session: Session) -> int:
    told = flow.handle(event, session) if event.kind == "start" else None
    return TOKENS - sum(weight(finding.message) for finding in (told.findings if told else ()))


def _left(session: Session) -> Iterator[tuple[Handoff, Drift]]:
    """The unfinished work of other runs that are over, the latest first. Each is looked at once."""
    for ledger in runs(session.project)[:RUNS_SEEN]:
        is_old = clock.age(ledger.last_written()) > LONGEST_AGO
        if is_old or ledger.name == session.ledger.name or _was_seen(ledger.file, ledger.size()):
            continue
        trail = trail_of(ledger)
        if is_over(ledger, trail) and _is_new(ledger.file, ledger.size()) and trail.acted:
            handoff = record.of(session.project, session.policy, ledger, trail)
            record.keep(ledger, handoff)
            if handoff.why and not (drift := record.drift_of(session.project, handoff)).overtaken:
                yield handoff, drift


def _was_seen(path: str, version: object) -> bool:
    return state.read(f"{path}.handed") == str(version).encode()


def _is_new(path: str, version: object) -> bool:
    """True once for each version of a file."""
    if _was_seen(path, version):
        return False
    state.write(f"{path}.handed", str(version).encode())
    return True


def _told(text: str) -> Verdict:
    return Verdict((Finding("handoff", "note", text, "hand-off told", outcome="passed"),))
