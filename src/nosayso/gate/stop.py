"""The gate at a stop: whether there is anything to judge, whether to block, and what carries forward."""

from __future__ import annotations

from nosayso.gate import claims, pause
from nosayso.gate.unjudged import MERGING, unjudged
from nosayso.kernel.finding import Finding, Verdict, outcome_of
from nosayso.kernel.git import is_merging
from nosayso.kernel.tree import Workspace
from nosayso.work import stock
from nosayso.work.stock import Work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.gate.claims import Reading
    from nosayso.gate.report import Report
    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session


def at_stop(event: Event, session: Session) -> Verdict:
    workspace, reading = Workspace(session.project), claims.read(event.text)
    with stock.lock(session.ledger):
        work = stock.settle(event, session, workspace, read_calls=bool(event.actor or reading.claims))
        stock.save(session.ledger, work)
    if event.actor and event.actor not in work.history.get("writers", ()):
        return Verdict()  # A subagent that only read.
    if work.policy.problem:
        return _unchecked(event, work.policy.problem)
    if not (_is_due(work, reading) or is_merging(session.project)):
        still_open = Finding("still-open", "warn", "What failed at the last stop is not mended.")
        return Verdict((still_open,), work.open) if work.open and not event.actor else Verdict()
    if reason := _reason_to_wait(event, session, reading):
        return _unchecked(event, reason)
    from nosayso.gate.session_turn import judge_session

    report = judge_session(event, session, workspace, work, work.changes(event.actor), reading)
    with stock.lock(session.ledger):
        latest = stock.load(session.ledger) or work  # Subagents may have stopped meanwhile.
        verdict = _decide(event, latest, report)
        stock.save(session.ledger, _carry(event, latest, work, report, verdict))
    return verdict


def _is_due(work: Work, reading: Reading) -> bool:
    if work.signature != work.judged and (work.own or work.open):
        return True
    if any(claim.kind != "done" for claim in reading.claims):
        return True
    return bool(reading.claims) and claims.read_request(work.prompt).about_failure


def _reason_to_wait(event: Event, session: Session, reading: Reading) -> str:
    if paused := pause.reason(session.project):
        return paused
    if event.background:
        return "background work is still running"
    if is_merging(session.project):
        return MERGING
    return "the turn ends on a question" if reading.waits and not reading.claims else ""


def _unchecked(event: Event, reason: str) -> Verdict:
    return Verdict((unjudged(reason),), "" if event.actor else f"nosayso ? unchecked: {reason}")


def is_news(work: Work, actor: str, report: Report) -> bool:
    """A finding blocks once. Agents have no cap on blocks that can be relied on, so the count is ours."""
    told = {key.partition(" ")[2] for key in work.told if key.partition(" ")[0] == actor}
    is_new = any(not told.issuperset(finding.keys) for finding in report.findings if finding.action == "stop")
    return is_new and work.blocks.get(actor, 0) < work.policy.max_blocks


def remember(work: Work, actor: str, report: Report, blocked: bool) -> Work:
    keys = {f"{actor} {key}" for finding in report.findings if finding.outcome != "passed" for key in finding.keys}
    return work.replace(
        told=sorted(keys.union(work.told)), blocks=work.blocks | {actor: work.blocks.get(actor, 0) + blocked}
    )


def _decide(event: Event, work: Work, report: Report) -> Verdict:
    if is_news(work, event.actor, report):
        return Verdict(tuple(report.said_once))
    findings = tuple(f.replace(action="warn") if f.action == "stop" else f for f in report.findings)
    worth_a_line = not event.actor and (report.files or report.evidence or findings)
    return Verdict(findings, report.receipt if worth_a_line else "")


def _carry(event: Event, latest: Work, judged: Work, report: Report, verdict: Verdict) -> Work:
    work = remember(latest, event.actor, report, verdict.blocks)
    if event.actor:
        return work
    if outcome_of([f for f in report.findings if f.rule != "unmended-failure" or f.action == "stop"]) != "passed":
        return work.replace(judged=judged.signature, open=report.receipt if report.outcome == "failed" else "")
    own = {path: owned for path, owned in work.own.items() if judged.own.get(path) != owned}
    return work.replace(own=own, accepted=sorted({*work.accepted, *judged.own}), judged="", told=(), open="", said=())
