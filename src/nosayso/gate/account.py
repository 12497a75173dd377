"""A judgement as plain data: what the ledger keeps of it, and what a statement is made from."""

from __future__ import annotations

from nosayso.kernel.finding import DETAILS_SHOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.gate.report import Report
    from nosayso.kernel.lean import Json
    from nosayso.kernel.policy import Policy

MOST_LISTED = 200


def account(report: Report, policy: Policy) -> Json:
    checks = [
        {"name": e.check.name, "run": e.check.run, "source": e.source, "left_out": e.left_out}
        | {name: getattr(e.result, name) for name in ("outcome", "seconds", "reason")}
        | {"tally": e.result.tally and e.result.tally.fields()}
        | {"failed": [case.id for case in e.result.failures[:MOST_LISTED]]}
        for e in report.evidence
    ]
    findings = [{"rule": f.rule, "action": f.action, "outcome": f.outcome, "brief": f.brief} for f in report.findings]
    return {
        "profile": policy.profile,
        "configured": [{"name": check.name, "run": check.run, "dir": check.dir} for check in policy.checks],
        "outcome": report.outcome,
        "receipt": report.receipt,
        "files": report.files[:MOST_LISTED],
        "checks": checks,
        "screenshots": [shot.fields() for shot in report.screenshots],
        "findings": findings[:MOST_LISTED],
    }


def particulars(report: Report) -> Json:
    """What the checks said of their failures. It quotes the project, so it is for the ledger and for no statement."""
    results = {e.check.name: e.result for e in report.evidence}
    return {
        "why": {name: [[c.id, c.detail] for c in one.failures[:DETAILS_SHOWN]] for name, one in results.items()},
        "printed": {name: one.printed for name, one in results.items() if one.printed},
    }
