"""What the gate made of a stop or a call: each claim beside its evidence, the checks, the pictures and the findings."""

from __future__ import annotations

import hashlib
import re

from msgspec import Struct
from msgspec.structs import replace

from nosayso.kernel import state
from nosayso.kernel.finding import plural
from nosayso.kernel.project import Project
from nosayso.log import SOURCES
from nosayso.log.entries import Check, Claim, Entry, Found, Shot, distinct
from nosayso.log.story import counted

OF_CHECKS = ("tests", "lint", "types")
OF_CLAIMS = ("false-claim", "unproven-claim")
"""The rules whose findings say no more than the claim's own row."""
UNOPPOSED = {
    "committed": "Git's history does not contradict it.",
    "pushed": "The remote-tracking branches do not contradict it.",
    "proof": "It is left to the experiments. Their findings are below, if they have any.",
}


class Weighed(Struct):
    text: str
    standing: str
    """false, unproven, confirmed or unrefuted. Only a check that passed confirms."""
    evidence: str


class Result(Struct):
    check: Check
    summary: str
    source: str
    failures: list[tuple[str, str]]
    unlisted: int
    printed: str


class Judgement(Struct):
    of: str
    """stop, call, review, or whichever event it answers."""
    outcome: str
    receipt: str
    claims: list[Weighed]
    results: list[Result]
    shots: tuple[Shot, ...]
    findings: list[Found]


def judgement(judged: Entry | None, verdict: Entry | None) -> Judgement:
    last = verdict or judged
    assert last
    judged = judged or Entry(0, 0, "")
    results = [_result(check, judged) for check in judged.checks]
    listed = tuple(name for result in results for name, _ in result.failures)
    claims = [_weighed(claim, judged) for claim in distinct(judged.claims)]
    findings = [replace(f, details=tuple(d for d in f.details if not d.startswith(listed))) for f in last.findings]
    findings = [f for f in findings if f.message and (f.details or not (claims and f.rule in OF_CLAIMS))]
    receipt = (last.receipt or judged.receipt).split(" ", 2)[-1]
    of = {"review": "review", "checked": "check"}.get(last.kind, last.on)
    outcome = "blocked" if last.blocked else last.outcome
    return Judgement(of, outcome, receipt, claims, results, judged.screenshots, findings)


def _result(check: Check, judged: Entry) -> Result:
    failures, printed = (judged.why or {}).get(check.name, []), (judged.printed or {}).get(check.name, "")
    unlisted = max(len(check.failed), (check.tally or {}).get("failed", 0)) - len(failures)
    return Result(check, _summary(check), SOURCES[check.source], failures, max(0, unlisted), printed)


def _summary(check: Check) -> str:
    return check.reason or counted(check.tally) or check.outcome


def _weighed(claim: Claim, judged: Entry) -> Weighed:
    if claim.truth:
        return Weighed(claim.text, claim.truth, claim.facts.removesuffix(":"))
    checks = [check for check in judged.checks if check.name in claim.checks]
    said = [f"`{check.run}`: {_summary(check)}." for check in checks]
    if claim.kind not in OF_CHECKS:
        files = judged.files if isinstance(judged.files, int) else len(judged.files)
        said.insert(0, UNOPPOSED.get(claim.kind, f"{plural(files, 'file')} changed."))
    holds = claim.kind in OF_CHECKS and checks and all(c.outcome == "passed" and not c.left_out for c in checks)
    return Weighed(claim.text, "confirmed" if holds else "unrefuted", " ".join(said) or "No check of ours bears on it.")


def picture(project: Project, sha256: str) -> bytes:
    """A screenshot of this project's, if it is still kept and is the one that was taken. No recorded path is opened."""
    if not re.fullmatch("[0-9a-f]{64}", sha256):
        return b""
    data = state.read(project.state("screenshots", f"{sha256[:12]}.png")) or b""
    return data if hashlib.sha256(data).hexdigest() == sha256 else b""
