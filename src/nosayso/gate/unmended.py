"""The failures that sessions have caused and left. To the next session they are old, but they are not forgotten."""

from __future__ import annotations

from nosayso.gate.report import Report, failure_key
from nosayso.kernel import state
from nosayso.kernel.ledger import PERSON, Ledger
from nosayso.kernel.project import Project
from nosayso.work import undone

RULE = "unmended-failure"
CAUSED = ("new-failure", "reported-failure")
MOST_KEPT = 1000


def of(project: Project) -> dict[str, str]:
    """By failure, the session that caused it."""
    left: dict[str, str] = state.load(project.state("unmended.json")).get("failures", {})
    gone = {session for session in set(left.values()) if undone.settles(Ledger.of(project, session))}
    return {key: session for key, session in left.items() if session not in gone}


def note(project: Project, session: str, report: Report) -> None:
    """A session's failed work is judged again at each stop, so this report replaces all that it had left."""
    caused = {key: session for finding in report.findings if finding.rule in CAUSED for key in finding.keys}
    if not (caused or of(project)):
        return
    whole = [e for e in report.evidence if e.result.outcome != "unchecked" and not e.left_out]
    settled = tuple(f"{e.check.name} " for e in whole if not any(case.broken for case in e.result.failures))
    failing = {failure_key(e.check, case) for e in whole for case in e.result.failures}

    def stands(key: str, author: str) -> bool:
        if author == session and report.outcome != "unchecked":
            return False
        return key in failing or not key.startswith(settled)

    with state.Lock(project.state("unmended.lock"), wait=5):
        left = {key: author for key, author in of(project).items() if stands(key, author)} | caused
        _save(project, dict(list(left.items())[-MOST_KEPT:]))


def waive(project: Project, why: str) -> list[str]:
    """Makes them ordinary old failures."""
    with state.Lock(project.state("unmended.lock"), wait=5):
        if left := list(of(project)):
            Ledger.of(project, PERSON).append("allow", {"id": "failures", "rules": [RULE], "text": why})
            _save(project, {})
    return left


def _save(project: Project, failures: dict[str, str]) -> None:
    state.save(project.state("unmended.json"), {"failures": failures})
