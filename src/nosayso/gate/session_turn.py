"""Makes a turn of a live session's work, has it judged, and records the checks that ran."""

from __future__ import annotations

from functools import cache, partial

from nosayso.gate import permit, unmended
from nosayso.gate.account import account, particulars
from nosayso.gate.judge import judge
from nosayso.gate.runs import AgentRun, keep_tree, tree_of
from nosayso.gate.turn import Agent, Turn
from nosayso.gate.unjudged import unjudged
from nosayso.kernel.errors import Problem
from nosayso.kernel.policy import team_roles
from nosayso.work import mended
from nosayso.work.calls import History
from nosayso.work.limits import Limits, consented, work_mark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.gate.claims import Reading
    from nosayso.gate.report import Report
    from nosayso.kernel.event import Event
    from nosayso.kernel.lean import Json
    from nosayso.kernel.policy import Policy
    from nosayso.kernel.session import Session
    from nosayso.kernel.tree import Change, Workspace
    from nosayso.work.stock import Work


def judge_session(
    event: Event, session: Session, workspace: Workspace, work: Work, changes: Sequence[Change], reading: Reading
) -> Report:
    sandbox = cache(session.sandbox)
    refusal = partial(permit.refusal, session.project, sandbox)

    @cache
    def changed_since(fingerprint: str) -> list[str] | None:
        tree = tree_of(fingerprint, session.ledger)
        try:
            return [change.path for change in workspace.changes(tree, work.seen)] if tree else None
        except Problem:  # Its commit has been pruned.
            return None

    history = History(**work.history)
    agent = Agent(
        prompt="" if event.actor else work.prompt,
        asked=work.asked,
        said=work.said,
        history=history,
        runs=[AgentRun(**fields) for fields in history.runs],
        changed_since=lambda run: changed_since(run.tree),
        touched=work.touched,
        accepted=work.accepted,
        told=[key.removeprefix(f"{event.actor} ") for key in work.told],
        unmended=unmended.of(session.project),
        first_head=work.first_head,
        turn_head=work.turn_head,
        sandbox=sandbox,
        limits=Limits.of(work.policy, event, team_roles(session.project, event.role)),
        consented=cache(lambda: consented(session.ledger)),
    )
    shared = [change.path for change in changes if work.own[change.path].shared]
    report = judge(Turn(workspace, work.policy, work.seen, changes, event.text, reading, refusal, shared, agent))
    if problem := session.policy.problem:
        report = report.replace(findings=[*report.findings, unjudged(problem)])
    _record(event, session, work, report)
    if not event.actor:
        unmended.note(session.project, event.session, report)
    return report


def _record(event: Event, session: Session, work: Work, report: Report) -> None:
    keep_tree(work.seen, session.ledger)
    fields: Json = {"actor": event.actor, "tree": work.seen.fingerprint, "work": work_mark(work.seen)}
    fields["owed"] = mended.on_this_branch(session.project, _owed(report, work.policy))
    session.ledger.append(
        "judged", fields | account(report, work.policy) | {"claims": report.claims} | particulars(report)
    )


def _owed(report: Report, policy: Policy) -> list[str]:
    """The checks whose later pass would leave nothing open. None would, if anything else has failed."""
    of_checks = {rule["id"] for fact in ("failure", "claim") for rule in policy.rules.get(fact, ())}
    is_more = any(finding.outcome == "failed" and finding.rule not in of_checks for finding in report.findings)
    if is_more or any(claim.truth and not claim.checks for claim in report.claims):
        return []
    return [one.check.name for one in report.evidence if one.result.outcome != "passed"]
